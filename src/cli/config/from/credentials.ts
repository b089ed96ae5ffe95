import { wordSet, wordsOf } from './names.ts'

// Treating every value as a secret would be wrong too: secrets are scrubbed from results, so `true` or a
// folder's path would vanish from what the model reads.

const SECRET_WORD =
  /(?:key|token|secret|password|passwd|passphrase|credentials?)$|^(?:pass|pw|pwd|pat|pin|auth|authorization|bearer|cookie|creds|dsn|jwt|session|sig|signature)$/
/** As the last word of a name, these say that it holds something about a credential, or no credential at all. */
const SETTING_WORDS = wordSet(`
  dir directory enabled endpoint env file folder home host level method mode name path port profile region root
  timeout type uri url user username version`)

const PATH = /^(?:~|\.{1,2}|[A-Za-z]:)?[/\\][^=+?]*$/
const USER_INFO = /:\/\/[^\s/:@]*:\S{0,512}@|^\w+:[^\s@/]+@/
const ISSUED =
  /(?<![\w-])(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xapp-|AKIA|AIza|eyJ)[\w-]{8}|-----BEGIN/
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i
/** `name=x`, `"name": "x"` or `--name x`, as in a query, a connection string, JSON or a command line. */
const ASSIGNED = /(?<![\w-])(?:([\w-]+)["']? ?[=:] ?["']?|(--[\w-]+) +)(?=[^\s"'&;])/g

export function namesSetting(name: string): boolean {
  return SETTING_WORDS.has(wordsOf(name).at(-1) ?? '')
}

export function namesCredential(name: string): boolean {
  const words = wordsOf(name)
  if (name === 'PWD' || words[0] === 'no' || namesSetting(name)) return false
  return words.some((word) => SECRET_WORD.test(word))
}

export function isPath(text: string): boolean {
  return PATH.test(text) && !text.includes(' --')
}

function looksRandom(run: string): boolean {
  const hasMixedCase = (run.match(/[a-z][A-Z]/g)?.length ?? 0) > run.length / 6
  return hasMixedCase || (/\d/.test(run) && /[A-Za-z]/.test(run))
}

/** Judged by the text alone. */
export function holdsCredential(text: string): boolean {
  if (isPath(text)) return false
  if (USER_INFO.test(text) || ISSUED.test(text) || UUID.test(text) || /\bbearer +\S/i.test(text)) return true
  if (text.match(/[A-Za-z\d]{16,}/g)?.some(looksRandom)) return true
  return Array.from(text.matchAll(ASSIGNED)).some(([, key, flag]) => namesCredential(key ?? flag ?? ''))
}

/** `name` is that of the variable, header or option whose value this is. */
export function isCredential(name: string, value: string): boolean {
  if (/^\s*(?:true|false|yes|no|on|off|none|[01])?\s*$/i.test(value)) return false
  const isKeyFile = isPath(value) && /\.\w{2,4}$/.test(value)
  return holdsCredential(value) || (namesCredential(name) && !isKeyFile)
}
