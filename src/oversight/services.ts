import { every } from '../gateway/background.ts'
import type { Gateway, Service } from '../gateway/gateway.ts'
import { scheduleDrills, startDueDrills } from './drills/schedule.ts'
import { Follower } from './follow.ts'
import { sendReviewIfDue } from './review/send.ts'
import { drawSecondReviews, lapseSecondReviews, largestShareIn } from './second-review.ts'

/** Unless drills or second reviews are on, nothing here reads the log. */
export async function startServices(gateway: Gateway): Promise<Service[]> {
  const drills = new Follower(gateway, 'drills')
  const secondReviews = new Follower(gateway, 'second_review')
  const obeyConfiguration = async (): Promise<void> => {
    const { config } = gateway.loaded
    await Promise.all([
      drills.turn(config.drills !== undefined),
      secondReviews.turn(largestShareIn(config) > 0),
    ])
  }
  await obeyConfiguration()
  // The loop tries again, and logs, if this fails.
  gateway.events.addEventListener('reload', () => void obeyConfiguration().catch(() => {}))

  return [
    every(gateway, 'drawing of drills and second reviews', 250, async () => {
      await obeyConfiguration()
      const more = [
        await drills.follow((tx, entries) => scheduleDrills(gateway, tx, entries)),
        await secondReviews.follow((tx, entries) => drawSecondReviews(gateway, tx, entries)),
      ]
      if (gateway.loaded.config.drills) await startDueDrills(gateway)
      return more.includes(true)
    }),
    every(gateway, 'lapsing of second reviews', 60_000, () => lapseSecondReviews(gateway)),
    every(gateway, 'monthly review', 600_000, (stopped) =>
      sendReviewIfDue(gateway).catch((error) => {
        if (!stopped.aborted) throw error
      }),
    ),
  ]
}
