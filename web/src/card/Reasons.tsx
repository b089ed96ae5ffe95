import type { ReactNode } from 'react'
import type { Reason } from '../../../src/contract/verdict.ts'
import { Text } from '../text/Text.tsx'

export function Reasons({ reasons }: { reasons: readonly Reason[] }): ReactNode {
  return [...new Set(reasons.map(({ text }) => text))].map((text) => (
    <p key={text}>
      <Text>{text}</Text>
    </p>
  ))
}
