import { existsSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { unescape as percentDecoded } from 'node:querystring'
import { parseEnv } from 'node:util'
import { z } from 'zod'
import { readText } from '../../../../config/read-text.ts'
import type { Json, JsonObject } from '../../../../contract/json.ts'
import { holdsCredential } from '../credentials.ts'
import { objectOf, Unmappable } from '../draft.ts'
import { isPlain, type Part, textOf, type Values } from './values.ts'

const text = z.union([z.string(), z.number(), z.boolean()], 'Expected text').transform(String)
const texts = z.record(z.string(), text.nullable()).nullish()
const entrySchema = z.looseObject({
  type: z.string().trim().toLowerCase().nullish(),
  command: z.string().trim().nullish(),
  args: z.array(text).nullish(),
  cwd: z.string().nullish(),
  env: texts,
  envFile: z.string().nullish(),
  url: z.string().trim().nullish(),
  headers: texts,
})
type Entry = z.infer<typeof entrySchema>

export interface Folders {
  workspace: string
  /** The configuration's. */
  home: string
}

/** A client's entry as one of `servers`. */
export function serverOf(listed: Json, values: Values, folders: Folders): JsonObject {
  const { data: entry, error } = entrySchema.safeParse(listed)
  if (!entry) {
    const [{ path, message }] = error.issues as [z.core.$ZodIssue]
    throw new Unmappable(`${path.join('.') || 'its entry'}: ${message}.`)
  }
  if (entry.disabled === true || entry.enabled === false) throw new Unmappable('it is disabled.')
  if (!entry.command === !entry.url) throw new Unmappable('it needs either a "command" or a "url".')
  if (
    /YESONCE_TOKEN|"mcp".*"--token-file"|\/\/(?:localhost|127\.0\.0\.1):7400\/mcp/.test(JSON.stringify(entry))
  )
    throw new Unmappable('it already leads to a yesonce gateway.')
  return entry.url ? remoteOf(entry, entry.url, values) : programOf(entry, values, folders)
}

/** Such as a sandbox or a list of allowed tools, which must not vanish unnoticed. */
export function unreadKeysOf(listed: Json): string[] {
  const read = ['disabled', 'enabled', ...Object.keys(entrySchema.shape)]
  return Object.keys(objectOf(listed)).filter((key) => !read.includes(key))
}

function pairsOf(record: Entry['env']): [string, string][] {
  return Object.entries(record ?? {}).flatMap(([key, value]) => (value === null ? [] : [[key, value]]))
}

function plain(key: string, written: string, values: Values): string {
  const parts = values.expand(key, written)
  if (isPlain(parts)) return parts.join('')
  throw new Unmappable(
    `its ${key} has a variable that is not set or holds a credential. The gateway fills in secrets only in headers and env.`,
  )
}

function remoteOf(entry: Entry, written: string, values: Values): JsonObject {
  const url = URL.parse(plain('url', written, values))
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Unmappable('its url is not an http or https address.')
  if (entry.type ? !entry.type.includes('http') : /\/sse\/?$/.test(url.pathname))
    throw new Unmappable(
      "the gateway speaks only Streamable HTTP. Use the server's address for that, with type http.",
    )
  if (entry.oauth || entry.auth || entry.headersHelper)
    throw new Unmappable(
      'the client signs in to it, which the gateway cannot do. Give it a token in headers.',
    )

  const headers = pairsOf(entry.headers)
  if (url.username || url.password) {
    const pair = Buffer.from(percentDecoded(`${url.username}:${url.password}`))
    headers.push(['Authorization', `Basic ${pair.toString('base64')}`])
  }
  if (holdsCredential(`${url.protocol}//host${url.pathname}${url.search}`)) {
    throw new Unmappable(
      'its url seems to hold a credential, and the gateway sends secrets only in headers. Move it to a header.',
    )
  }
  const filled = headers.map(([key, value]) => [key, textOf(key, values.parts(key, value))])
  const address = url.origin + url.pathname + url.search
  return filled.length > 0 ? { url: address, headers: Object.fromEntries(filled) } : { url: address }
}

function programOf(entry: Entry, values: Values, { workspace, home }: Folders): JsonObject {
  const pathOf = (key: string, written: string): string => resolve(workspace, plain(key, written, values))
  const env = new Map<string, string>()
  for (const [key, value] of entry.envFile ? variablesIn(pathOf('envFile', entry.envFile)) : [])
    env.set(key, textOf(key, values.split(key, [value])))
  for (const [key, value] of pairsOf(entry.env)) env.set(key, textOf(key, values.parts(key, value)))

  // Programs such as mcp-remote fill in `${NAME}` from their own environment.
  const kept = pairsOf(entry.env).flatMap(([key, value]) => (value.includes(`\${${key}}`) ? [] : [key]))
  const written = wordsOfCommand(entry, workspace)
  const words = written.map((word, index) => {
    const option = word.startsWith('--') ? undefined : /^--?[\w-]+$/.exec(written[index - 1] ?? '')?.[0]
    return values.parts(option ?? 'argument', word, kept)
  })
  const [command = '', ...args] = words.every(isPlain)
    ? words.map((word) => word.join(''))
    : throughShell(words, env)
  const cwd = relative(home, pathOf('cwd', entry.cwd ?? '.'))
  return {
    command,
    ...(args.length > 0 && { args }),
    ...(cwd && { cwd }),
    ...(env.size > 0 && { env: Object.fromEntries(env) }),
  }
}

function variablesIn(file: string): [string, string][] {
  try {
    // Node's parser makes a lone CR, and spaces before a blank, a comment or a name, part of the next name.
    const lines = readText(file).split(/\r\n?|\n/)
    const tidy = lines.map((line) => line.replace(/^\s+(?=$|#|[\w ]+=)/, '')).join('\n')
    const variables = Object.entries(parseEnv(tidy)) as [string, string][]
    if (variables.every(([name]) => /^[\w.-]+$/.test(name))) return variables
    throw new Error(`${file} has a line that is not NAME=value.`)
  } catch (error) {
    throw new Unmappable(`its envFile ${(error as Error).message}`)
  }
}

/** Cursor also takes a whole command line as `command`. */
function wordsOfCommand({ command, args }: Entry, workspace: string): string[] {
  const first = command ?? ''
  if (!/^[\w.-]+\s/.test(first) || existsSync(resolve(workspace, first))) return [first, ...(args ?? [])]
  if (/["'\\|&;<>]/.test(first)) throw new Unmappable('its command is a shell line. Put each word in "args".')
  return [...first.split(/\s+/), ...(args ?? [])]
}

/** The gateway passes secrets only in the environment, so a shell puts them back among the words. Adds to `env`. */
function throughShell(words: Part[][], env: Map<string, string>): string[] {
  if (process.platform === 'win32')
    throw new Unmappable('its args hold a credential. Pass it in env instead.')
  let count = 0
  const quote = (part: Part): string => {
    if (typeof part === 'string')
      return /^[\w@=./:-]+$/.test(part) ? part : `'${part.replaceAll("'", "'\\''")}'`
    const variable = `YESONCE_ARG_${++count}`
    env.set(variable, part.secret)
    return `"$${variable}"`
  }
  return ['sh', '-c', `exec ${words.map((word) => word.map(quote).join('') || "''").join(' ')}`]
}
