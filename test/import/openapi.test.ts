import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { project } from './project.ts'

const SHOP = readFileSync(join(import.meta.dirname, '../fixtures/import/shop.yaml'), 'utf8')
const ENV = {
  YESONCE_SECRET_BEARER_AUTH: 'hush-1',
  YESONCE_SECRET_HEADER_KEY: 'hush-2',
  YESONCE_SECRET_BASIC_AUTH_USERNAME: 'hush-3',
  YESONCE_SECRET_BASIC_AUTH_PASSWORD: 'hush-4',
}

test('imported operations send the requests that the document describes', async () => {
  const api = await startUpstream()
  onTestFinished(api.stop)
  const { run, config } = project({ 'openapi.yaml': SHOP })
  const { stdout, stderr } = await run(['init', '--from', 'openapi.yaml', '--base-url', `${api.origin}/v1`])
  expect(stderr).toMatch(/photos: .*multipart.*\n.*GET \/legacy: .*query.*\n.*POST \/legacy: .*Bundle/)
  expect(stdout).toMatch(/listOrders goes without .*X-Trace/)
  expect(stdout).toMatch(/refundOrder +yes +- +yes +- +before_call/)
  expect((await run(['check', '--strict'])).code).toBe(0)

  const { secrets, tools } = config()
  expect(
    Object.values(secrets)
      .map(({ env }) => env)
      .sort(),
  ).toEqual(Object.keys(ENV).sort())
  const gateway = await TestGateway.start({ secrets, tools }, { env: ENV })
  onTestFinished(() => gateway.stop())
  async function sent(tool, args) {
    const action = await gateway.propose(tool, args)
    expect(action.status).toBe('pending_approval')
    await gateway.decide('dana', action)
    await gateway.settled(action)
    return api.callsOf(action)[0]
  }
  expect(await sent('listOrders', { tag: ['a', 'b'], fields: 'id,total', page_size: 5 })).toMatchObject({
    url: '/v1/orders?tag=a&tag=b&fields=id%2Ctotal&page.size=5',
    headers: { authorization: 'Bearer hush-1' },
  })
  const refund = { order: 'A/1', notify: true, 'X-Shop': 'eu', amount: 49, note: null }
  expect(await sent('refundOrder', refund)).toMatchObject({
    url: '/v1/orders/A%2F1/refunds?notify=true',
    headers: { 'x-shop': 'eu' },
    body: '{"amount":49,"note":null}',
  })
  const body = { order: 'B', parts: [{ parts: [{ order: 'C' }] }] }
  expect(await sent('replaceOrder', { order: 'A', body })).toMatchObject({
    method: 'PUT',
    body: JSON.stringify(body),
  })
  expect((await sent('delete_orders_order', { order: 'A' })).headers['x-api-key']).toBe('hush-2')
  expect(await sent('createCoupon', { code: 'a b' })).toMatchObject({
    headers: { authorization: `Basic ${btoa('hush-3:hush-4')}` },
    body: 'code=a%20b',
  })

  for (const [tool, args] of [
    ['refundOrder', { ...refund, amount: 0 }],
    ['refundOrder', { ...refund, id: 'mine' }],
    ['replaceOrder', { order: 'A', body: { parts: [{ parts: [{ order: 7 }] }] } }],
  ]) {
    expect((await gateway.post('bot', '/v1/actions', { tool, arguments: args })).status).toBe(422)
  }
}, 120_000)

test('JSON gives the same tools as YAML, at the address in the document', async () => {
  const imports = [{ 'api.yml': `\uFEFF${SHOP.replaceAll('\n', '\r\n')}` }, { 'api.json': parse(SHOP) }].map(
    async (files) => {
      const { run, config } = project(files)
      await run(['init', '--from', Object.keys(files)[0]])
      return config()
    },
  )
  const [fromYaml, fromJson] = await Promise.all(imports)
  expect(fromJson).toEqual(fromYaml)
  expect(fromYaml.tools.listOrders.http.url).toBe('https://eu.shop.example.com/v1/orders')
  expect(fromYaml.secrets.bearer_auth.origins).toEqual(['https://eu.shop.example.com'])
}, 120_000)

test('in 3.1 the keywords beside a $ref count, and a loop of references is refused', async () => {
  const post = (schema) => ({ post: { requestBody: { content: { 'application/json': { schema } } } } })
  const { run, config } = project({
    'api.json': {
      openapi: '3.1.0',
      servers: [{ url: 'https://api.example.com' }],
      paths: { '/a': post({ $ref: '#/x-defs/a~1b', maxLength: 3 }), '/b': post({ $ref: '#/x-defs/loop' }) },
      'x-defs': { 'a/b': { type: ['string', 'null'] }, loop: { $ref: '#/x-defs/loop' } },
    },
  })
  expect((await run(['init', '--from', 'api.json'])).stderr).toMatch(/POST \/b: .*leads back to itself/)
  expect(config().tools.post_a.input.properties.body).toEqual({
    maxLength: 3,
    allOf: [{ type: ['string', 'null'] }],
  })
}, 120_000)
