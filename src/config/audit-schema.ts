import { duration } from './values.ts'

export const auditSettings = {
  /** How long content is kept. Without it, for ever. */
  retention: duration.optional(),
}
