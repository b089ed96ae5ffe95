import { z } from 'zod'

/** `5%` becomes 0.05. */
export const secondReviewSchema = z
  .string()
  .regex(/^(100|\d{1,2}(\.\d+)?) ?%$/, 'Expected a share such as 5%')
  .transform((text): number => Number.parseFloat(text) / 100)

export const oversightSettings = {}
