import { existsSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import type { JsonObject } from '../../../contract/json.ts'

export interface Door {
  config: string
  tokenFile: string
  /** The client is started from a desktop, without the shell's PATH. */
  needsFullPath: boolean
}

function isInstalled(): boolean {
  // npx and npm scripts put their folders on PATH for one command only.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((each) => !each.includes('node_modules'))
  return process.platform !== 'win32' && folders.some((folder) => existsSync(join(folder, 'yesonce')))
}

/** Every client can start a program. The entry names the token's file, since clients' files get committed. */
export function bridgeEntry(
  server: string | undefined,
  { config, tokenFile, needsFullPath }: Door,
): JsonObject {
  const args = ['mcp', '--config', resolve(config), '--token-file', tokenFile, ...(server ? [server] : [])]
  return isInstalled() && !needsFullPath
    ? { command: 'yesonce', args }
    : { command: process.execPath, args: [process.argv[1] as string, ...args] }
}
