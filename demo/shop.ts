import Fastify from 'fastify'

export interface Shop {
  origin: string
  /** What the shop was made to do, in order. */
  journal: string[]
  stop(): Promise<void>
}

const ORDERS = new Map([
  ['A-1041', { item: 'Desk lamp', total: 89, customer: 'customer-1041@example.com' }],
  ['A-1042', { item: 'Espresso machine', total: 980, customer: 'customer-1042@example.com' }],
])

/** A small shop that obeys whoever holds its key. Only the gateway does. */
export async function startShop(key: string, onChange: (line: string) => void): Promise<Shop> {
  const journal: string[] = []
  const note = (line: string): number => {
    onChange(line)
    return journal.push(line)
  }
  const app = Fastify({ forceCloseConnections: true })
  app.addHook('onRequest', async (request, reply) => {
    if (request.headers.authorization !== `Bearer ${key}`) await reply.code(401).send({ error: 'Wrong key' })
  })
  app.get<{ Params: { id: string } }>('/orders/:id', ({ params: { id } }, reply) => {
    const order = ORDERS.get(id)
    return order ? { id, ...order } : reply.code(404).send({ error: 'No such order' })
  })
  app.post<{ Params: { id: string }; Body: { amount: number } }>(
    '/orders/:id/refunds',
    ({ params: { id }, body }, reply) => {
      if (!ORDERS.has(id)) return reply.code(404).send({ error: 'No such order' })
      return {
        refund_id: `re_${note(`refunded ${body.amount} EUR on ${id}`)}`,
        order: id,
        amount: body.amount,
      }
    },
  )
  app.post<{ Body: { to: string } }>('/emails', ({ body }) => ({
    message_id: `msg_${note(`mailed ${JSON.stringify(body.to)}`)}`,
  }))
  return { origin: await app.listen({ host: '127.0.0.1', port: 0 }), journal, stop: () => app.close() }
}
