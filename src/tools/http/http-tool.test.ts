import { createServer } from 'node:net'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { KEY, recordingServer, toolboxOf } from '../../../test/support/toolbox.ts'

async function httpTool({ path = '/', ...http }, { answer, input, ...settings } = {}) {
  const server = await recordingServer(answer)
  const tools = { t: { http: { method: 'POST', url: server.origin + path, ...http }, input } }
  const toolbox = await toolboxOf({ tools, origins: [server.origin], ...settings })
  return { ...server, tool: toolbox.get('t'), send: (...rest) => toolbox.send('t', ...rest), toolbox }
}

describe('the request', () => {
  test('is the one shown, with secrets filled in only where the configuration names them', async () => {
    const headers = { Authorization: 'Bearer secret:key', 'X-Note': 'secret:key {note}' }
    const { tool, send, requests, origin } = await httpTool({ path: '/orders/{order}', headers })
    const args = { order: 'a/b?secret:key', note: 'secret:key', memo: 'secret:key {order}' }
    await send(args)
    const shown = tool.preview(args)
    expect(shown).toMatchObject({ url: origin + requests[0].url, body: requests[0].body })
    expect(shown.headers.authorization).toBe('Bearer secret:key')
    expect(requests[0]).toMatchObject({
      url: '/orders/a%2Fb%3Fsecret%3Akey',
      body: '{"memo":"secret:key {order}"}',
      headers: { authorization: `Bearer ${KEY}`, 'x-note': `${KEY} secret:key`, 'idempotency-key': 'act_1' },
    })
  })

  test.each(['', '.', '..', '../admin', 'a/./b', '..\\admin', '..;x', '\ud800', null, ['a'], undefined])(
    'refuses %j as a path segment',
    async (order) => {
      const { tool } = await httpTool({ path: '/orders/{order}' })
      expect(tool.vet({ order })).toMatchObject({
        kind: 'invalid',
        detail: expect.stringContaining('"order"'),
      })
    },
  )

  test('refuses a line break in a header', async () => {
    const { tool } = await httpTool({ headers: { 'X-Note': '{note}' } })
    expect(tool.vet({ note: 'a\r\nX-Admin: 1' }).kind).toBe('invalid')
  })

  test('puts the other arguments of a GET in the query, but never over a configured parameter', async () => {
    const { tool, send, requests } = await httpTool({ method: 'GET', path: '/é?limit=10&q={q}' })
    await send({ q: 'a&b', tag: ['x', 'y'], filter: { open: true } })
    expect(requests[0].url).toBe('/%C3%A9?limit=10&q=a%26b&tag=x&tag=y&filter%5Bopen%5D=true')
    expect(tool.vet({ q: '', Limit: 9999 }).detail).toContain('"Limit"')
    expect(tool.isIdempotent({})).toBe(true)
  })

  test.each(['json', 'form'])(
    'lets no field of a %s body change the method or a parameter',
    async (encoding) => {
      const { tool } = await httpTool({ path: '/orders?action=note', encoding })
      expect(tool.vet({ _method: 'DELETE' }).detail).toContain('method')
      expect(tool.vet({ action: 'delete' }).detail).toContain('"action"')
      expect(tool.vet({ method: 'card', payment_method: 'card' })).toBeUndefined()
    },
  )

  test('writes a form in bracket style, with basic auth and a query', async () => {
    const http = { encoding: 'form', auth: { username: 'secret:key' }, query: { expand: '{expand}' } }
    const { tool, send, requests } = await httpTool(http)
    await send({ expand: 'charge', amount: 4900, metadata: { a: 'b c' }, items: [{ id: 1 }] })
    expect(decodeURIComponent(requests[0].body)).toBe('amount=4900&metadata[a]=b c&items[0][id]=1')
    expect(requests[0]).toMatchObject({
      url: '/?expand=charge',
      headers: {
        authorization: `Basic ${btoa(`${KEY}:`)}`,
        'content-type': 'application/x-www-form-urlencoded',
      },
    })
    expect(tool.preview({ expand: '' }).headers.authorization).toBe('Basic base64(secret:key:)')
    expect(tool.vet({ expand: '', 'metadata[a]': 'hidden' }).kind).toBe('invalid')
  })

  test('fills a body template with typed values and sends nothing else', async () => {
    const body = { amount: '{amount}', to: ['{to.0}'], note: 'For {amount} {{eur}}', live: false }
    const { tool, send, requests } = await httpTool({ body })
    await send({ amount: 5, to: [{ a: 1 }], live: true })
    expect(JSON.parse(requests[0].body)).toEqual({
      amount: 5,
      to: [{ a: 1 }],
      note: 'For 5 {eur}',
      live: false,
    })
    expect(tool.inputSchema.required).toEqual(['amount', 'to'])
  })

  test('leaves out a missing field only if an input schema says what is required', async () => {
    const body = { amount: '{amount}' }
    expect((await httpTool({ body })).tool.vet({}).detail).toBe('The argument "amount" is missing.')
    expect((await httpTool({ body }, { input: { type: 'object' } })).tool.preview({}).body).toBe('{}')
  })

  test('is denied if its secret belongs to another origin', async () => {
    const { tool, send, requests } = await httpTool(
      { auth: { username: 'u', password: 'secret:key' } },
      { origins: [] },
    )
    expect(tool.vet({}).kind).toBe('denied')
    expect([(await send()).status, requests]).toEqual(['failed', []])
  })
})

describe('the outcome', () => {
  test.each([
    [201, 'executed'],
    [307, 'failed'],
    [429, 'failed'],
    [503, 'lost'],
  ])('of %i is %s, after one request', async (code, status) => {
    const answer = (_, response) =>
      response.writeHead(code, { location: '/again', 'retry-after': '0' }).end('no')
    const { send, requests } = await httpTool({}, { answer })
    expect(await send()).toMatchObject({ status, result: `{"status":${code},"body":"no"}` })
    expect(requests).toHaveLength(1)
  })

  test('is lost if a connection that was used before drops, and not even a GET is sent again', async () => {
    const answer = ({ url }, response) => (url.includes('drop') ? response.destroy() : response.end())
    const { send, requests } = await httpTool({ method: 'GET' }, { answer })
    await send()
    expect((await send({ drop: 1 })).status).toBe('lost')
    await send()
    expect(requests.map(({ url }) => url)).toEqual(['/', '/?drop=1', '/'])
  })

  test('is executed if the server closed the idle connection beforehand', async () => {
    const { send, server, requests } = await httpTool({})
    for (let n = 0; n < 20; n++) {
      expect((await send()).status).toBe('executed')
      server.closeIdleConnections()
    }
    expect(requests).toHaveLength(20)
  })

  test('is lost if the answer breaks off', async () => {
    const answer = (_, response) => response.write('{"id":', () => response.destroy())
    expect((await (await httpTool({}, { answer })).send()).status).toBe('lost')
  })

  test('is lost after a timeout, and closing waits for it', async () => {
    const { send, toolbox } = await httpTool({}, { answer: () => {} })
    const ended = vi.fn()
    send({}, 1500).then(ended)
    await toolbox.close()
    await Promise.resolve()
    expect(ended).toHaveBeenCalledWith({ status: 'lost', detail: expect.stringContaining('timed out') })
  })

  test('is failed if nobody listens', async () => {
    const { send, stop } = await httpTool({})
    stop()
    expect(await send()).toEqual({
      status: 'failed',
      detail: expect.stringMatching(/^Nothing was sent.*ECONNREFUSED/),
    })
  })

  test('is failed if the time runs out before the TLS handshake ends', async () => {
    const silent = createServer((socket) => onTestFinished(() => void socket.destroy()))
    await new Promise((listening) => silent.listen(0, '127.0.0.1', listening))
    onTestFinished(() => void silent.close())
    const { send } = await httpTool({ url: `https://127.0.0.1:${silent.address().port}/` })
    expect(await send({}, 300)).toEqual({
      status: 'failed',
      detail: expect.stringMatching(/^Nothing was sent/),
    })
  })
})

describe('the result', () => {
  const answering = async (text, settings) =>
    (await httpTool({}, { answer: (_, response) => response.end(text), ...settings })).send()

  test('keeps every digit, on one line, whatever the byte order mark and line ends', async () => {
    const { result } = await answering('\ufeff{\r\n  "id": 1234567890123456789,\r\n  "n": 1.10\r\n}\r\n')
    expect(result).toBe('{"status":200,"body":{"id": 1234567890123456789,"n": 1.10}}')
  })

  test.each(['', '123', '{"a":1},"status":500', '['.repeat(9000) + ']'.repeat(9000)])(
    'holds as text what is not usable JSON (%#)',
    async (text) => {
      expect(JSON.parse((await answering(text)).result)).toEqual({ status: 200, body: text })
    },
  )

  test('has no secret in it', async () => {
    const { result } = await answering(JSON.stringify({ error: `Bad key ${KEY}` }))
    expect(JSON.parse(result).body.error).toBe('Bad key [secret:key]')
  })

  test('is cut on a whole character and marked, without waiting for the end', async () => {
    const answer = (_, response) => response.write('é'.repeat(100_000))
    const { send } = await httpTool({}, { answer, limits: { result_bytes: 11 } })
    expect(await send()).toEqual({
      status: 'executed',
      truncated: true,
      result: '{"status":200,"body":"ééééé"}',
    })
  })
})
