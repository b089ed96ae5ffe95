import { expect, test } from 'vitest'
import { groupsIn, isLeftOut, verifiedEmail } from './claims.ts'

const OKTA = 'https://example.okta.com'
const GOOGLE = 'https://accounts.google.com'
const email = 'kim@example.com'

test.each([
  [OKTA, { email: 'Kim@Example.com', email_verified: true }, email],
  [OKTA, { email, email_verified: 'true' }, email],
  [OKTA, { email, email_verified: 'false' }, undefined],
  [OKTA, { email, email_verified: false, xms_edov: true }, undefined],
  [OKTA, { preferred_username: email, email_verified: true }, undefined],
  [OKTA, { email: '\u212Aim@example.com', email_verified: true }, undefined],
  [OKTA, { email: 'omar,kim@example.com', email_verified: true }, undefined],
  [GOOGLE, { email, email_verified: true, hd: 'example.com' }, email],
  [GOOGLE, { email, email_verified: true }, undefined],
  [GOOGLE, { email: 'kim@gmail.com', email_verified: true }, 'kim@gmail.com'],
])('%s with %j vouches for %s', (issuer, claims, expected) => {
  expect(verifiedEmail(issuer, claims)).toBe(expected)
})

test('groups come as a list, alone or not at all', () => {
  expect(groupsIn({ groups: ['a', 7] }, 'groups')).toEqual(['a'])
  expect(groupsIn({ groups: 'a' }, 'groups')).toEqual(['a'])
  expect(groupsIn({}, 'groups')).toBeUndefined()
  expect([isLeftOut({ _claim_names: { groups: 'src1' } }, 'groups'), isLeftOut({}, 'groups')]).toEqual([
    true,
    false,
  ])
})
