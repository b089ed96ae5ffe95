import type { ReactNode } from 'react'
import type { EntryView } from '../../../src/contract/audit.ts'
import { Arguments } from '../text/Arguments.tsx'

export function EntryDetail({ entry }: { entry: EntryView }): ReactNode {
  return (
    <>
      {Object.keys(entry.facts).length > 0 && <Arguments value={entry.facts} />}
      {entry.content && <Arguments value={entry.content} />}
      {entry.erased && <p className="muted">Its content was erased. The log still verifies.</p>}
    </>
  )
}
