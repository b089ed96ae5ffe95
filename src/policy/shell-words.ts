/** Blanks; 'literal'; "text in which a shell expands nothing"; an escaped character; plain characters. */
const PIECE = /([ \t]+)|'([^']*)'|"([^"$`\\!]*)"|\\([ -~])|([\w@%+=:,./^~\p{L}\p{M}\p{N}-]+)/uy
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/
/** A home folder. zsh also expands a word that starts with `=`. */
const EXPANDS = /(^|[=:])~/
const KEYWORDS = new Set(
  'if then elif else fi for while until do done case esac in select function time coproc'.split(' '),
)

/**
 * The words of one plain command, as a POSIX shell would pass them on. It accepts only what it knows, so it
 * throws on chains, pipes, redirections, substitutions, variables, globs, comments and assignments.
 */
export function shellWords(command: string): string[] {
  const words: string[] = []
  let word: string | undefined
  for (let at = 0; at < command.length; at = PIECE.lastIndex) {
    PIECE.lastIndex = at
    const [piece, blank, single, double, escaped, plain] = PIECE.exec(command) ?? []
    if (piece === undefined || piece.includes('\0')) throw notPlain()
    if (plain !== undefined && (EXPANDS.test(plain) || (!word && plain.startsWith('=')))) throw notPlain()
    if (blank === undefined) word = (word ?? '') + (single ?? double ?? escaped ?? plain)
    else if (word !== undefined) {
      words.push(word)
      word = undefined
    }
  }
  if (word !== undefined) words.push(word)
  const [program] = words
  if (!program || ASSIGNMENT.test(program) || KEYWORDS.has(program)) throw notPlain()
  return words
}

function notPlain(): Error {
  return new Error('Not one plain command')
}
