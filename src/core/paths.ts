import type { Json } from '../contract/json.ts'

/** The value at a dotted path such as `to.0.email`. Inherited properties are never found. */
export function valueAt(root: Json | undefined, path: string): Json | undefined {
  let value = root
  for (const key of path.split('.')) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined
    value = (value as Record<string, Json>)[key]
  }
  return value
}
