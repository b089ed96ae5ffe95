import { readFileSync } from 'node:fs'

/** A UTF-8 file's text, without a byte order mark. */
export function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file))
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new Error(`${file} is not UTF-8. Save it as UTF-8.`)
    throw new Error(code === 'ENOENT' ? `${file} does not exist.` : `${file} cannot be read (${code}).`, {
      cause,
    })
  }
}
