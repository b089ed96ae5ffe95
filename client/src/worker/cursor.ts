import { readFile, rename, writeFile } from 'node:fs/promises'
import { YesonceError } from '../errors.ts'

/** Where a worker keeps its place in the event stream. */
export interface CursorStore {
  load(): Promise<number | undefined> | number | undefined
  save(cursor: number): Promise<void> | void
}

export function fileCursor(path: string): CursorStore {
  return {
    async load(): Promise<number> {
      const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT') return ''
        throw error
      })
      if (/^\d*$/.test(text.trim())) return Number(text)
      throw new YesonceError(
        'misconfigured',
        `${path} holds no cursor. Delete it to start from the beginning.`,
      )
    },
    async save(cursor: number): Promise<void> {
      await writeFile(`${path}.new`, `${cursor}\n`)
      await rename(`${path}.new`, path)
    },
  }
}
