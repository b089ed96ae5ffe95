import type { Records } from '../../gateway/gateway.ts'
import { listPasskeys, removePasskey } from '../../identity/passkeys/manage.ts'
import { signOutPerson } from '../../identity/sessions.ts'
import { listTokens, revokeToken } from '../../identity/tokens.ts'
import { table } from '../inbox/text.ts'

export { createSignInLink } from '../../identity/links.ts'
export { createToken } from '../../identity/tokens.ts'

export async function tokenTable(records: Records): Promise<string> {
  const rows = (await listTokens(records)).map(({ id, agent, person, created_at }) => [
    id,
    agent ? 'agent' : 'person',
    agent ?? person ?? '',
    (agent && person) ?? '-',
    new Date(created_at).toISOString(),
  ])
  return table(['ID', 'KIND', 'NAME', 'FOR', 'CREATED'], rows)
}

export async function revoke(records: Records, idOrToken: string): Promise<string> {
  return `Revoked ${await revokeToken(records, idOrToken.trim())}.`
}

export async function signOut(records: Records, name: string): Promise<string> {
  return `Sessions and unused links of ${name} ended: ${await signOutPerson(records, name)}.`
}

export async function passkeyTable(records: Records): Promise<string> {
  const rows = (await listPasskeys(records)).map((passkey) => [
    passkey.passkey_id,
    passkey.person,
    passkey.may_approve ? 'yes' : 'no',
    passkey.created_at,
    passkey.last_used_at ?? '-',
    passkey.label,
  ])
  return table(['ID', 'PERSON', 'APPROVES', 'ADDED', 'LAST USED', 'LABEL'], rows)
}

export async function remove(records: Records, id: string): Promise<string> {
  await removePasskey(records, id)
  return `Removed ${id}.`
}
