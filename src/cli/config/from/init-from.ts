import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { parseConfig } from '../../../config/load.ts'
import { createToken } from '../../../identity/tokens.ts'
import { print, withRecords } from '../../common.ts'
import { inertJson, line } from '../../inbox/text.ts'
import { optionFor, refuseExisting, writeConfig } from '../init.ts'
import { AGENT } from '../starter.ts'
import { bridgeEntry } from './bridge-entry.ts'
import { type ClientFile, clientFileOf } from './client/file.ts'
import { importServers, type Moved } from './client/import.ts'
import { newEntries, rewriteClientFile, snippetOf } from './client/rewrite.ts'
import { Draft, type ImportOptions } from './draft.ts'
import { importOperations } from './openapi/import.ts'
import { PrivateFolder } from './private-folder.ts'
import { readDocument } from './read.ts'
import { entriesOf, renderConfig } from './render.ts'
import { review } from './review.ts'

export async function initFrom(file: string, options: ImportOptions): Promise<void> {
  const { config } = options
  refuseExisting(config)
  const folder = new PrivateFolder(config)
  const draft = new Draft()
  const { client, moved } = await fill(draft, file, options)

  for (const text of draft.leftOut) console.error(`Left out ${line(text)}`)
  if (draft.servers.size + draft.tools.length === 0)
    throw new Error(`Nothing in ${file} can be imported${options.only ? ' with this --only' : ''}.`)
  for (const note of draft.notes) await print(line(note))
  const { verdicts, rewrite } = await review(draft.tools, client && !options.rewrite ? file : undefined)
  const text = renderConfig(draft, verdicts)
  parseConfig(text, config)

  folder.create()
  for (const [name, value] of draft.vault.filesFor(entriesOf(draft))) folder.write(name, `${value}\n`)
  await writeConfig(config, text)
  const token = await withRecords(options, (records) => createToken(records, AGENT))
  const door = {
    config,
    tokenFile: folder.write(`${AGENT}.token`, `${token}\n`),
    needsFullPath: client?.kind === 'desktop',
  }
  await print(`\nWrote ${config}. The agent's token and any moved credentials are in ${folder.path}.`)

  if (client) {
    const entries = newEntries(client, moved, door)
    if (rewrite || options.rewrite) {
      const copy = folder.write(`${basename(file)}.before`, readFileSync(file))
      rewriteClientFile(file, entries)
      await print(`Rewrote ${file}, and kept a copy as ${copy}. Its new entries:`)
    } else {
      await print(`${file} is unchanged, so its servers still go round the gateway. Replace their entries:`)
    }
    await printJson(snippetOf(entries))
    if (draft.leftOut.length > 0) await print(`What was left out stays in ${file}, and is not gated.\n`)
  } else {
    await print('An MCP client reaches these tools with this entry:')
    await printJson({ mcpServers: { yesonce: bridgeEntry(undefined, door) } })
  }
  await printNextSteps(draft, config)
}

async function fill(
  draft: Draft,
  file: string,
  options: ImportOptions,
): Promise<{ client?: ClientFile; moved: Moved[] }> {
  const document = readDocument(file)
  if ('openapi' in document || 'swagger' in document) {
    if (options.rewrite) throw new Error(`--rewrite is for a client's file, and ${file} describes an API.`)
    importOperations(draft, document, options)
    return { moved: [] }
  }
  const client = clientFileOf(file, document)
  if (options.baseUrl)
    throw new Error(`--base-url is for an OpenAPI document, and ${file} lists MCP servers.`)
  return { client, moved: await importServers(draft, client, options) }
}

function printJson(value: object): Promise<void> {
  return print(`\n${inertJson(JSON.stringify(value, null, 2))}\n`)
}

async function printNextSteps(draft: Draft, config: string): Promise<void> {
  const unset = draft.vault.unsetVariablesOf(entriesOf(draft))
  const steps = [
    ...unset.map((variable) => `export ${variable}=…`),
    `yesonce invite me${optionFor(config)}    # your sign-in link`,
    `yesonce serve${optionFor(config)}        # then restart the client`,
  ]
  await print(`Next:\n\n  ${steps.join('\n  ')}\n`)
  await print(`An agent that can open files or run commands as you can also reach ${config} and the credentials.
To stop that, run the gateway as another user or on another machine.`)
}
