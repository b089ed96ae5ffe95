import { z } from 'zod'
import {
  assignmentsSchema,
  awayRequestSchema,
  awaySchema,
  channelsSchema,
  passUpSchema,
  pushSchema,
  pushSubscriptionSchema,
  pushUnsubscribeSchema,
  routingSchema,
} from '../../contract/notify.ts'
import { receiveClick } from '../../notify/channels/slack/signed.ts'
import { readPush, subscribe, unsubscribe } from '../../notify/devices.ts'
import { readChannels, retryChannel } from '../../notify/outbox/health.ts'
import { comeBack, goAway, readAway } from '../../notify/routing/away.ts'
import { listAssignments, passUp, readRouting } from '../../notify/routing/read.ts'
import type { Api } from '../route.ts'

export async function addRoutes(api: Api): Promise<void> {
  addRoutingRoutes(api)
  addChannelRoutes(api)
  addPushRoutes(api)
}

function addRoutingRoutes(api: Api): void {
  const { gateway } = api
  api.route({
    method: 'GET',
    path: '/v1/actions/:id/routing',
    summary: 'Whom an action is assigned to, and how it was escalated.',
    access: 'person',
    response: routingSchema,
    handle: ({ caller, id }) => readRouting(gateway, caller, id),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/pass-up',
    summary: "Fire the next escalation step now or, without one, tell the caller's manager.",
    access: 'person',
    body: passUpSchema,
    response: routingSchema,
    handle: ({ caller, id, body }) => passUp(gateway, caller, id, body.note),
  })
  api.route({
    method: 'GET',
    path: '/v1/assignments',
    summary: 'The waiting actions that are assigned to the caller.',
    access: 'person',
    response: assignmentsSchema,
    handle: ({ caller }) => listAssignments(gateway, caller),
  })
  const away = { path: '/v1/away', access: 'person', response: awaySchema } as const
  api.route({
    ...away,
    method: 'GET',
    summary: 'Whether the caller is away.',
    handle: ({ caller }) => readAway(gateway, caller),
  })
  api.route({
    ...away,
    method: 'PUT',
    summary: "Send the caller's turns to a delegate, or to the others.",
    body: awayRequestSchema,
    handle: ({ caller, body }) => goAway(gateway, caller, body),
  })
  api.route({
    ...away,
    method: 'DELETE',
    summary: 'Take turns again.',
    handle: ({ caller }) => comeBack(gateway, caller),
  })
}

function addChannelRoutes(api: Api): void {
  const { gateway } = api
  api.route({
    method: 'GET',
    path: '/v1/channels',
    summary: 'What each channel owes, and what failed.',
    access: 'person',
    response: channelsSchema,
    handle: ({ caller }) => readChannels(gateway, caller),
  })
  api.route({
    method: 'POST',
    path: '/v1/channels/:id/retry',
    summary: "Try a channel's failed notices now. For admins.",
    access: 'person',
    body: z.strictObject({}),
    response: channelsSchema,
    handle: ({ caller, id }) => retryChannel(gateway, caller, id),
  })
  api.route({
    method: 'POST',
    path: '/v1/channels/:id/slack',
    summary: "Slack's request URL for clicks. Its signature stands for a token.",
    access: 'anyone',
    async handle({ id, request: { headers, body }, reply }) {
      const answer = await receiveClick(gateway, id, {
        timestamp: String(headers['x-slack-request-timestamp']),
        signature: String(headers['x-slack-signature']),
        body: (body as Buffer | undefined) ?? Buffer.alloc(0),
      })
      return answer ?? reply.send()
    },
  })
}

function addPushRoutes(api: Api): void {
  const { gateway } = api
  const push = { access: 'person', response: pushSchema } as const
  api.route({
    ...push,
    method: 'GET',
    path: '/v1/push',
    summary: "The Web Push key, and the caller's devices.",
    handle: ({ caller }) => readPush(gateway, caller),
  })
  api.route({
    ...push,
    method: 'POST',
    path: '/v1/push/subscribe',
    summary: "Send the caller's notices to this device.",
    body: pushSubscriptionSchema,
    handle: ({ caller, body }) => subscribe(gateway, caller, body),
  })
  api.route({
    ...push,
    method: 'POST',
    path: '/v1/push/unsubscribe',
    summary: 'Stop sending to this device.',
    body: pushUnsubscribeSchema,
    handle: ({ caller, body }) => unsubscribe(gateway, caller, body.endpoint),
  })
}
