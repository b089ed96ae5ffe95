import { randomUUID } from 'node:crypto'
import { link, mkdir, open, readFile, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'

/** For `catch`: that one error means "nothing there". */
export function unless(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error
    return undefined
  }
}

export function readIfThere(file: string): Promise<string | undefined> {
  return readFile(file, 'utf8').catch(unless('ENOENT'))
}

/** Makes a read-only file, whole and flushed or not at all. One that exists is left as it is. */
export async function writeOnce(file: string, text: string, mode = 0o444): Promise<void> {
  const folder = dirname(file)
  await mkdir(folder, { recursive: true })
  const draft = join(folder, `.${randomUUID()}.tmp`)
  try {
    await flush(draft, 'wx', mode, text)
    await link(draft, file).catch(unless('EEXIST'))
  } finally {
    await rm(draft, { force: true })
  }
  // Windows cannot open a folder, and needs no such flush.
  if (process.platform !== 'win32') await flush(folder, 'r')
}

async function flush(path: string, flags: string, mode?: number, text?: string): Promise<void> {
  const handle = await open(path, flags, mode)
  try {
    if (text !== undefined) await handle.writeFile(text)
    await handle.sync()
  } finally {
    await handle.close()
  }
}

/** A number as a file's name, so that names sort as the numbers do. */
export function numbered(number: number, extension: string): string {
  return `${String(number).padStart(15, '0')}.${extension}`
}

/** An origin as a folder's name. It comes from the database, so it must not be able to climb out. */
export function folderOf(origin: string): string {
  return origin.replace(/\W/g, '-')
}
