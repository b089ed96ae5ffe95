import { hash } from 'node:crypto'
import { canonical } from '../core/hash.ts'
import type { Config } from './schema.ts'
import { SECRET_REFERENCE } from './secrets.ts'

const MASK = '[hidden]'
const SENSITIVE_NAME = /key|token|secret|passw|credential|signature|auth/i
const HARMLESS_HEADER = /^(content-type|accept)$/i

/** The version covers every value; the document, which is stored, leaves out those that may be credentials. */
export function describePolicy({ people, agents, servers, tools }: Config): {
  policyVersion: string
  policyDocument: string
} {
  const maskedTools = mapValues(tools, ({ http, process, ...entry }) => ({
    ...entry,
    http: mask(http, 'http'),
    process: mask(process, 'process'),
  }))
  const maskedServers = mapValues(servers, (server) => mask(server, 'server'))
  return {
    policyVersion: hash('sha256', canonical({ people, agents, servers, tools }), 'hex').slice(0, 24),
    policyDocument: canonical({ people, agents, servers: maskedServers, tools: maskedTools }),
  }
}

function mapValues<T>(record: Record<string, T>, change: (value: T, key: string) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]))
}

/** `hidden` holds for everything under a key that carries credentials. */
function mask(value: unknown, key: string, hidden = false): unknown {
  const hide =
    (hidden && !HARMLESS_HEADER.test(key)) || key === 'headers' || key === 'env' || SENSITIVE_NAME.test(key)
  if (typeof value === 'string') return hide ? maskWhole(value) : maskWithin(value)
  if (Array.isArray(value)) {
    // In a command, the word after `--token` is its value.
    return value.map((item, index) =>
      mask(item, /^--?[\w-]+$/.exec(String(value[index - 1]))?.[0] ?? '', hide),
    )
  }
  if (typeof value !== 'object' || value === null) return hide && typeof value === 'number' ? MASK : value
  return mapValues(value as Record<string, unknown>, (inner, name) => mask(inner, name, hide))
}

/** What only names a secret or an argument can stay. */
function maskWhole(text: string): string {
  const literal = text.replace(SECRET_REFERENCE, '').replace(/\{[\w.-]+\}/g, '')
  return /^(bearer|basic|token)?[\s:]*$/i.test(literal) ? text : MASK
}

function maskWithin(text: string): string {
  return text
    .replace(/:\/\/[^/?#\s]*@/g, `://${MASK}@`)
    .replace(/(?<![\w-])([\w-]+)=([^&\s]+)/g, (whole, name: string, value: string) =>
      SENSITIVE_NAME.test(name) ? `${name}=${maskWhole(value)}` : whole,
    )
}
