import { expect, test } from 'vitest'
import { isCredential } from './credentials.ts'

test.each([
  ['GITHUB_PERSONAL_ACCESS_TOKEN', 'abc'],
  ['PGPASSWORD', '1234'],
  ['MYSQL_PWD', 'abc'],
  ['--apiKey', 'abc'],
  ['AWS_SECRET_ACCESS_KEY', '/abc/def'],
  ['DATABASE_URL', 'postgres://app:p/w@db/app'],
  ['DB', 'Server=db;Password=abc'],
  ['DB', 'app:abc@tcp(db)/app'],
  ['OPENAPI_MCP_HEADERS', '{"Authorization": "abc"}'],
  ['HOOK', 'https://hooks.example.com/T0/a1B2c3D4e5F6g7H8i9'],
  ['argument', '/bin/server --token abc'],
  ['argument', 'sk-abcdefghij'],
])('%s=%s is a credential', (name, value) => expect(isCredential(name, value)).toBe(true))

test.each([
  ['MAX_TOKENS', '4096'],
  ['USE_AUTH', 'true'],
  ['AUTH_MODE', 'oauth'],
  ['GIT_AUTHOR_NAME', 'Dana'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/dana/key.json'],
  ['API_KEY', ''],
  ['argument', '@modelcontextprotocol/server-filesystem@2026.8.31'],
  ['argument', 'C:\\Users\\dana\\0123456789abcdef0123'],
  ['-e', 'GITHUB_PERSONAL_ACCESS_TOKEN'],
  ['DATABASE_URL', 'postgres://app@db:5432/app'],
])('%s=%s is none', (name, value) => expect(isCredential(name, value)).toBe(false))
