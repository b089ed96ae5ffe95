import { expect, test } from 'vitest'
import { KEY, recordingServer, toolboxOf } from '../../../test/support/toolbox.ts'

const API = 'https://api.example.com'
const OTHER = 'https://other.example.com'
const proxying = (origin) =>
  toolboxOf({ tools: { t: { proxy: { origins: [origin, OTHER], secrets: ['key'] } } }, origins: [origin] })

test('fills secrets into headers alone, and frames the request itself', async () => {
  const { origin, requests } = await recordingServer()
  const headers = {
    'X-Key': 'secret:key',
    'Content-Length': '1',
    'Accept-Encoding': 'gzip',
    'Idempotency-Key': 'mine',
  }
  await (await proxying(origin)).send('t', {
    url: `${origin}/a?b=secret:key`,
    method: 'PUT',
    headers,
    body: { c: 'secret:key' },
  })
  expect(requests[0]).toMatchObject({
    url: '/a?b=secret:key',
    body: '{"c":"secret:key"}',
    headers: { 'x-key': KEY, 'idempotency-key': 'act_1', 'content-type': 'application/json' },
  })
  expect(requests[0].headers).not.toHaveProperty('accept-encoding')
})

test.each([
  ['denied', { url: 'https://api.example.com.example.org/' }],
  ['denied', { url: 'http://api.example.com/' }],
  ['denied', { url: `${API}:8443/` }],
  ['denied', { url: OTHER, headers: { a: 'secret:key' } }],
  ['denied', { headers: { a: 'secret:unlisted' } }],
  ['denied', { headers: '{"HOST":"example.org"}' }],
  ['denied', { headers: { 'X-HTTP-Method-Override': 'DELETE' } }],
  ['invalid', { url: 'https://example.org@api.example.com/' }],
  ['invalid', { url: `${API}/public/%2e%2E/admin` }],
  ['invalid', { url: `${API}/public\\..\\admin` }],
  ['invalid', { url: `${API}/ad\nmin` }],
  ['denied', { headers: { X_HTTP_Method_Override: 'DELETE' } }],
  ['denied', { headers: { 'X-Forwarded-Prefix': '/admin' } }],
  ['invalid', { url: `${API}/public/..;/admin` }],
  ['invalid', { url: `${API}/public/..%2Fadmin` }],
  ['invalid', { url: `${API}/a?%5Fmethod=DELETE` }],
  ['invalid', { method: 'POST', body: 'a=1&_method=DELETE' }],
  ['invalid', { method: 'POST', body: '{"_method":"DELETE"}' }],
  ['invalid', { method: 'POST', body: { _method: 'DELETE' } }],
  [undefined, { method: 'POST', url: `${API}/group%2Fproject`, body: { payment_method: 'card' } }],
  ['invalid', { url: '/relative' }],
  ['invalid', { method: 'delete' }],
  ['invalid', { method: 'CONNECT' }],
  ['invalid', { headers: '{"a":"1","a":"2"}' }],
  ['invalid', { headers: { a: '1', A: '2' } }],
  ['invalid', { headers: { a: '1\r\nb: 2' } }],
  ['invalid', { headers: '{broken' }],
  ['invalid', { data: 'misnamed' }],
  [undefined, { url: 'https://API.example.com:443/a..b', headers: '{"a":"secret:key"}' }],
])('finds it %s: %j', async (kind, args) => {
  expect((await proxying(API)).get('t').vet({ url: API, method: 'GET', ...args })?.kind).toBe(kind)
})
