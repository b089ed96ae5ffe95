import { eraseContent as inbox } from '../inbox/erase.ts'
import type { Db } from '../tables.ts'

/** Removes what one part of the gateway has derived from these actions' content. */
type Eraser = (db: Db, actionIds: readonly string[]) => Promise<void>

/** Every table that holds such content, or hashes of it, has its eraser here. */
export const DERIVED_CONTENT: readonly Eraser[] = [inbox]
