import { homedir } from 'node:os'
import { basename, dirname, resolve } from 'node:path'
import { isJsonObject, type Json, type JsonObject } from '../../../../contract/json.ts'
import { listOf, objectOf } from '../draft.ts'

export interface Listed {
  name: string
  /** Where in the file its entry is. */
  path: string[]
  entry: Json
}

export interface ClientFile {
  /** Claude Desktop expands no variables. VS Code wants a `type` on each entry. */
  kind: 'desktop' | 'vscode' | 'other'
  /** Where the client starts its servers. */
  workspace: string
  /** VS Code's prompts, for `${input:ID}`. */
  inputs: JsonObject[]
  servers: Listed[]
}

const VSCODE = [['servers'], ['mcp', 'servers'], ['mcp.servers'], ['settings', 'mcp', 'servers']]

export function clientFileOf(file: string, document: JsonObject): ClientFile {
  const at = (path: string[]): Json | undefined =>
    path.reduce<Json | undefined>((value, key) => objectOf(value)[key], document)
  // Claude Code's ~/.claude.json also lists servers for each project.
  const places = [['mcpServers'], ['projects', process.cwd(), 'mcpServers'], ...VSCODE].filter((path) =>
    isJsonObject(at(path) ?? null),
  )
  const servers = places.flatMap((place) =>
    Object.entries(objectOf(at(place))).map(([name, entry]) => ({ name, entry, path: [...place, name] })),
  )
  if (servers.length === 0) {
    throw new Error(
      `${file} lists no MCP servers under "mcpServers" or "servers", and has no "openapi" version. Name a client's file, such as .mcp.json, or an OpenAPI document.`,
    )
  }
  const isDesktop = /^claude_desktop_config/i.test(basename(file))
  return {
    kind: isDesktop ? 'desktop' : places.some((place) => VSCODE.includes(place)) ? 'vscode' : 'other',
    workspace: workspaceOf(resolve(file)),
    inputs: places.flatMap((place) => listOf(at([...place.slice(0, -1), 'inputs'])).map(objectOf)),
    servers,
  }
}

/** A user's own file serves whichever project is open, so the current folder stands in. */
function workspaceOf(file: string): string {
  const folder = dirname(file)
  if (/^\.mcp\.json$|\.code-workspace$/.test(basename(file))) return folder
  const isInProject = /^\.(?:vscode|cursor)$/.test(basename(folder)) && dirname(folder) !== homedir()
  return isInProject ? dirname(folder) : process.cwd()
}
