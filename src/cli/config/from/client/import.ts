import { dirname, resolve } from 'node:path'
import { TOOL_NAME } from '../../../../config/check-tools.ts'
import { isPattern } from '../../../../config/entries.ts'
import { parseConfig } from '../../../../config/load.ts'
import type { JsonObject } from '../../../../contract/json.ts'
import { inspectServers } from '../../../../gateway/mcp/inspect.ts'
import { print } from '../../../common.ts'
import { type Draft, type ImportOptions, isWanted, objectOf } from '../draft.ts'
import { plainName, unusedName } from '../names.ts'
import { propose } from '../propose.ts'
import type { ClientFile } from './file.ts'
import { serverOf, unreadKeysOf } from './server.ts'
import { Values } from './values.ts'

/** A client's entry, and its name behind the gateway. */
export interface Moved {
  path: string[]
  server: string
}

export async function importServers(
  draft: Draft,
  client: ClientFile,
  options: ImportOptions,
): Promise<Moved[]> {
  const folders = { workspace: client.workspace, home: resolve(dirname(options.config)) }
  const moved: Moved[] = []
  for (const { name, path, entry } of client.servers.filter(({ name }) => isWanted(name, options))) {
    draft.attempt(name, () => {
      const server = unusedName(plainName(name, 'server'), (each) => draft.servers.has(each))
      const definition = serverOf(entry, new Values(draft, client, server), folders)
      draft.vet('servers', server, definition)
      draft.servers.set(server, definition)
      moved.push({ path, server })
      const unread = unreadKeysOf(entry)
      if (unread.length > 0)
        draft.notes.add(`These settings of ${name} are not carried over: ${unread.join(', ')}.`)
    })
  }
  await listTools(draft, options.config)
  return moved.filter(({ server }) => draft.servers.has(server))
}

async function listTools(draft: Draft, config: string): Promise<void> {
  const unlisted = (name: string, cause: string): void =>
    void draft.notes.add(`The tools of ${name} could not be listed, so all are before_call: ${cause}.`)
  const ready = [...draft.servers].filter(([name, server]) => {
    const unset = draft.vault.unsetVariablesOf([server])
    if (unset.length > 0) unlisted(name, `it needs ${unset.join(', ')}`)
    return unset.length === 0
  })
  if (ready.length === 0) return
  await print(`Asking ${ready.map(([name]) => name).join(', ')} for their tools…`)

  const users = ready.map(([, server]) => server)
  const settings = { servers: Object.fromEntries(ready), secrets: draft.vault.entriesFor(users) }
  const loaded = parseConfig(JSON.stringify(settings), config)
  for (const [name, inspection] of await inspectServers(loaded, draft.vault.valuesFor(users))) {
    const { url, headers } = draft.servers.get(name) as JsonObject
    if ('tools' in inspection) {
      for (const tool of inspection.tools) addTool(draft, name, tool)
    } else if (url && !headers && /\b401\b/.test(inspection.trouble)) {
      draft.servers.delete(name)
      draft.leftOut.push(
        `${name}: it wants a sign-in, which the gateway cannot do. Give it a token in headers.`,
      )
    } else unlisted(name, inspection.trouble)
  }
}

function addTool(draft: Draft, server: string, { name: own, inputSchema, annotations }: JsonObject): void {
  const name = `${server}__${own}`
  // As an entry, a name with * would be a pattern that loosens other tools.
  if (isPattern(name) || own === '' || !TOOL_NAME.test(name)) {
    draft.notes.add(`${name} cannot have an entry under that name, so it stays before_call.`)
    return
  }
  const names = Object.keys(objectOf(objectOf(inputSchema).properties))
  const proposal = propose({ name: String(own), arguments: names, hints: objectOf(annotations) })
  draft.tools.push({ name, proposal, definition: {} })
}
