import { ShieldAlert } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { Digits, formatJson } from '../lib/json.ts'
import { Code, isJsonText, rangesOf } from './Code.tsx'
import { Text } from './Text.tsx'

/** A value that came from untrusted content. */
export interface Origin {
  path: string
  value: string
  source: string
}

interface Props {
  value: unknown
  path: string[]
  origins: readonly Origin[]
}

/** Deeper or larger than this, a value reads better, and draws faster, as JSON. */
const DEEPEST = 3
const MOST_VALUES = 300
const CODE_KEY = /^(sql|query|statement|command|cmd|script|code|patch|diff|stdout|stderr)$/i
const LITERAL = /^(true|false|null|-?\d+(\.\d+)?)$/

function isBranch(value: unknown): value is object {
  return (
    typeof value === 'object' && value !== null && !(value instanceof Digits) && Object.keys(value).length > 0
  )
}

function sizeOf(value: unknown): number {
  return isBranch(value) ? Object.values(value).reduce((sum: number, child) => sum + sizeOf(child), 0) : 1
}

function Leaf({ value, name, marked }: { value: unknown; name: string; marked: string[] }): ReactNode {
  if (isBranch(value)) return <Code marked={marked}>{formatJson(value)}</Code>
  if (typeof value !== 'string') {
    const literal = value instanceof Digits ? value.text : formatJson(value)
    return <span className="literal">{marked.length > 0 ? <mark>{literal}</mark> : literal}</span>
  }
  if (value === '') return <span className="type-note">empty text</span>
  if (value.includes('\n') || CODE_KEY.test(name) || isJsonText(value))
    return <Code marked={marked}>{value}</Code>
  return (
    <span className="scalar">
      <Text highlights={rangesOf(value, marked)}>{value}</Text>
      {LITERAL.test(value) && <span className="type-note">as text</span>}
    </span>
  )
}

function Value({ value, path, origins }: Props): ReactNode {
  if (isBranch(value) && path.length < DEEPEST && sizeOf(value) <= MOST_VALUES) {
    return (
      <dl className="values">
        {Object.entries(value).map(([key, child]) => (
          <div key={key} className={isBranch(child) ? 'branch' : undefined}>
            <dt>
              <Text>{Array.isArray(value) ? `[${key}]` : key || '""'}</Text>
            </dt>
            <dd>
              <Value value={child} path={[...path, key]} origins={origins} />
            </dd>
          </div>
        ))}
      </dl>
    )
  }
  const prefix = path.map((key) => `${key}.`).join('')
  const own = origins.filter((origin) => `${origin.path}.`.startsWith(prefix))
  return (
    <>
      <Leaf value={value} name={path.at(-1) ?? ''} marked={own.map((origin) => origin.value)} />
      {[...new Set(own.map((origin) => origin.source))].map((source) => (
        <p key={source} className="origin small">
          <ShieldAlert />
          <span>
            From untrusted content: <Text>{source}</Text>
          </span>
        </p>
      ))}
    </>
  )
}

/** Any JSON value, whole: a call's arguments, or its result. */
export const Arguments = memo(function Arguments({
  value,
  origins = [],
}: {
  value: unknown
  origins?: readonly Origin[]
}): ReactNode {
  return (
    <div className="arguments panel">
      <Value value={value} path={[]} origins={origins} />
    </div>
  )
})
