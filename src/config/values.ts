import { z } from 'zod'

const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/
const DURATION_HELP = 'Expected a duration such as 500ms, 30s, 15m, 8h or 5d'

/** Becomes milliseconds. */
export const duration = z
  .string(DURATION_HELP)
  .regex(DURATION, DURATION_HELP)
  .transform((text): number => {
    const [, amount, unit] = DURATION.exec(text) as RegExpExecArray
    return Math.round(Number(amount) * UNITS[unit as keyof typeof UNITS])
  })
  .refine((length) => length <= 36_500 * UNITS.d, 'A duration is 36500d at most')

export const positiveDuration = duration.refine((length) => length > 0, 'Expected a duration above zero')

const ORIGIN_HELP = 'Expected an origin such as https://api.example.com, without a path or a *'

/** Becomes what `URL.origin` gives, so that case, a default port and a last slash make no difference. */
export const origin = z
  .string()
  .refine((text) => /^https?:\/\/[^/?#@*]+\/?$/i.test(text) && URL.canParse(text), ORIGIN_HELP)
  .transform((text): string => new URL(text).origin)

export const name = z
  .string()
  .regex(/^[\w][\w.@-]{0,127}$/, 'Expected a name of letters, digits and _ . @ -')
  .refine((text) => text !== '__proto__', 'This name is reserved')
export const stringMap = z.record(z.string(), z.string())
