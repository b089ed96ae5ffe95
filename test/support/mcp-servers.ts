import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url))
const official = (name) => fileAt(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)

export const EVERYTHING = { command: process.execPath, args: [official('everything'), 'stdio'] }
export const filesystemServer = (folder) => ({
  command: process.execPath,
  args: [official('filesystem'), folder],
})
export const newFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'yesonce-mcp-')))

export function unrulyServer() {
  const folder = newFolder()
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  const journal = join(folder, 'journal')
  writeFileSync(journal, '')
  return {
    entry: { command: process.execPath, args: [fileAt('../fixtures/unruly-server.mjs'), journal] },
    calls: () => readFileSync(journal, 'utf8').split('\n').filter(Boolean),
    describeEchoAs: (text) => writeFileSync(`${journal}.description`, text),
  }
}
