import { expect, test } from 'vitest'
import { BASE } from '../../test/support/policy.ts'
import { parseConfig } from './load.ts'

const URL = 'https://billing.example.com/a'
const tool = (kind, name = 't') => ({ tools: { [name]: { ...kind, approval: 'none', reason: 'Test.' } } })
const http = (more) => tool({ http: { method: 'POST', url: URL, ...more } })
const server = (entry, name = 's') => ({ servers: { [name]: entry } })

test.each([
  [http({ url: 'https://{tenant}.example.com/' }), 'fixed host'],
  [http({ url: 'https://example.com{path}' }), 'fixed host'],
  [http({ url: `${URL}?key=secret:billing_key` }), 'only in headers'],
  [http({ body: { amount: '{amount|cents}' } }), 'filters work only'],
  [http({ method: 'GET', body: {} }), 'has no body'],
  [http({ headers: { 'Accept-Encoding': 'gzip' } }), 'decides this header'],
  [http({ headers: { a: '1', A: '2' } }), 'set twice'],
  [http({ headers: { 'a b': '1' } }), 'a header name'],
  [http({ headers: { Authorization: 'x' }, auth: { username: 'u' } }), 'either auth'],
  [tool({ process: { command: ['{program}'] } }), 'must be fixed'],
  [tool({ caller: true }, 'yesonce_wait'), 'own MCP tools'],
  [server({}), 'either command'],
  [server({ command: 'x', url: URL }), 'either command'],
  [server({ command: 'x' }, 'a__b'), 'cannot hold'],
  [server({ url: URL, env: { A: 'b' } }), 'has no env'],
  [server({ url: 'https://u:p@example.com/' }), 'Credentials in the URL'],
  [server({ command: 'x', args: ['--key=secret:billing_key'] }), 'only in headers and env'],
  [server({ command: 'x', grants: { 'suport-bot': {} } }), 'Did you mean "support-bot"?'],
])('refuses %j', (settings, words) => {
  expect(() => parseConfig(JSON.stringify({ ...BASE, ...settings }), 'yesonce.yaml')).toThrow(words)
})
