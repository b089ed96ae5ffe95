import { writeFileSync } from 'node:fs'
import { applyEdits, modify } from 'jsonc-parser'
import { readText } from '../../../../config/read-text.ts'
import type { JsonObject } from '../../../../contract/json.ts'
import { bridgeEntry, type Door } from '../bridge-entry.ts'
import type { ClientFile } from './file.ts'
import type { Moved } from './import.ts'

interface NewEntry {
  path: string[]
  entry: JsonObject
}

/** Each keeps its name, so the client's own permissions and the model's tool names stay as they are. */
export function newEntries({ kind }: ClientFile, moved: Moved[], door: Door): NewEntry[] {
  return moved.map(({ path, server }) => ({
    path,
    entry: { ...(kind === 'vscode' && { type: 'stdio' }), ...bridgeEntry(server, door) },
  }))
}

/** The new entries alone: the rest of the file may hold credentials. */
export function snippetOf(entries: NewEntry[]): object {
  return JSON.parse(withEntries('{}', entries))
}

/** Reads the file afresh, since the client may have saved it while a person was answering. */
export function rewriteClientFile(file: string, entries: NewEntry[]): void {
  writeFileSync(file, withEntries(readText(file), entries))
}

/** Comments, line ends and everything outside the entries stay. */
function withEntries(text: string, entries: NewEntry[]): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const insertSpaces = !indent.includes('\t')
  const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 }
  return entries.reduce(
    (edited, { path, entry }) => applyEdits(edited, modify(edited, path, entry, { formattingOptions })),
    text,
  )
}
