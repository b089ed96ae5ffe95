import { duration } from '../../config/values.ts'
import { timestamp } from '../../contract/fields.ts'
import type { Away, Routing } from '../../contract/notify.ts'
import type { Options } from './commands.ts'
import { actionPath, connect } from './remote.ts'
import { line } from './text.ts'

interface AwayOptions extends Options {
  until?: string
  delegate?: string
  status?: boolean
}

function timeOf(until: string): string {
  const { data: length } = duration.safeParse(until)
  if (length !== undefined) return new Date(Date.now() + length).toISOString()
  if (timestamp.safeParse(until).success) return until
  throw new Error(
    '--until takes a duration such as 8h or 5d, or a time with its zone, such as 2027-07-01T09:00:00Z.',
  )
}

function awayText({ away, standing_in_for }: Away): string {
  const own = away
    ? `You are away until ${away.until ?? 'you run `yesonce back`'}. Your turns go to ${away.delegate ? `${away.delegate}, where they may decide, or else to ` : ''}the others.`
    : 'You take your turns.'
  return line(standing_in_for.length > 0 ? `${own} You stand in for ${standing_in_for.join(', ')}.` : own)
}

export async function away(options: AwayOptions): Promise<void> {
  const { until, delegate, status } = options
  const remote = await connect(options)
  const answer = status
    ? remote.get<Away>('/v1/away')
    : remote.put<Away>('/v1/away', { until: until === undefined ? undefined : timeOf(until), delegate })
  await remote.report(await answer, awayText)
}

export async function back(options: Options): Promise<void> {
  const remote = await connect(options)
  await remote.report(await remote.delete<Away>('/v1/away'), awayText)
}

export async function passUp(id: string, options: Options & { message: string }): Promise<void> {
  const remote = await connect(options)
  const answer = await remote.post<Routing>(actionPath(id, '/pass-up'), { note: options.message })
  await remote.report(answer, ({ escalations }) => {
    // A step whose time had come may have fired just after it.
    const { to = [], may_decide } = escalations.findLast(({ by }) => by !== null) ?? {}
    return line(
      `Passed up to ${to.join(', ')}, who ${may_decide ? 'may now decide' : 'can read it, and gains no vote'}.`,
    )
  })
}
