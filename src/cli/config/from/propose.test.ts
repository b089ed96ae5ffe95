import { expect, test } from 'vitest'
import { propose } from './propose.ts'

test.each([
  ['list_issues', [], {}, 'none', []],
  ['directory_tree', [], { readOnlyHint: true }, 'none', []],
  ['create_folder', [], { destructiveHint: false, openWorldHint: false }, 'after_call', []],
  ['query', ['sql'], {}, 'before_call', ['irreversible']],
  ['get_or_create', [], {}, 'before_call', ['irreversible']],
  ['delete_all', [], { readOnlyHint: true }, 'before_call', ['irreversible']],
  ['get_page', ['pageUrl'], { readOnlyHint: true }, 'before_call', ['egress']],
  ['get-env', [], { readOnlyHint: true }, 'before_call', ['access']],
  ['sendEmail', [], {}, 'before_call', ['irreversible', 'visible', 'egress']],
  ['create_refunds', [], {}, 'before_call', ['irreversible', 'money']],
])('%s(%j) with %j is %s', (name, names, hints, approval, risks) => {
  expect(propose({ name, arguments: names, hints })).toMatchObject({ approval, risks })
})
