import { YesonceError } from '../contract/errors.ts'
import { canSee } from '../core/audience.ts'
import type { PersonCaller } from '../core/people.ts'
import { eventOf } from '../core/step.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { record } from '../gateway/record.ts'
import { noSuchAction, onAction } from '../gateway/scope.ts'
import { addIncident, INCIDENT } from '../store/oversight/history.ts'

/** Anyone who can see a call that was made may say that it did harm. */
export async function flagIncident(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  message: string,
): Promise<void> {
  await onAction(gateway, id, async (scope, action) => {
    if (!canSee(caller, action)) throw noSuchAction()
    if (action.dispatched_at === undefined) {
      throw new YesonceError(
        'not_pending',
        `Only a call that was made can be an incident. This is ${action.status}.`,
      )
    }
    await addIncident(await scope.tx.sql(), id)
    const event = eventOf(action, INCIDENT, caller.name, { tool: action.tool, via: caller.via }, { message })
    return record(scope, action, { action, events: [event] })
  })
}
