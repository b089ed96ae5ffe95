import type { ReactNode } from 'react'
import type { ActionView } from '../../../src/contract/actions.ts'
import { Text } from '../text/Text.tsx'
import { Ago } from '../ui/Time.tsx'
import { DECIDED } from './Status.tsx'

export function Decisions({ decisions }: { decisions: ActionView['decisions'] }): ReactNode {
  return decisions.map(({ type, by, at, message }) => (
    <p key={`${type} ${by} ${at}`}>
      <strong>{by}</strong> {DECIDED[type]} it <Ago at={at} />
      {message ? (
        <>
          : <Text>{`“${message}”`}</Text>
        </>
      ) : (
        '.'
      )}
    </p>
  ))
}
