import { Clock } from 'lucide-react'
import type { ReactNode } from 'react'
import { useClock } from '../lib/clock.ts'
import { formatDuration, formatTime } from '../lib/format.ts'

const URGENT_MS = 3 * 60_000

export function Ago({ at }: { at: string }): ReactNode {
  const text = useClock((now) => {
    const age = now - Date.parse(at)
    return age < 60_000 ? 'just now' : `${formatDuration(age)} ago`
  })
  return (
    <time className="nowrap" dateTime={at} title={formatTime(at)}>
      {text}
    </time>
  )
}

export function TimeLeft({ until }: { until: string }): ReactNode {
  const deadline = Date.parse(until)
  const text = useClock((now) => (now < deadline ? `${formatDuration(deadline - now)} left` : 'Time is up'))
  const urgent = useClock((now) => deadline - now < URGENT_MS)
  return (
    <time
      className="time-left toned numeric nowrap"
      data-tone={urgent ? 'bad' : 'neutral'}
      dateTime={until}
      title={`Expires ${formatTime(until)}`}
    >
      <Clock />
      {text}
    </time>
  )
}
