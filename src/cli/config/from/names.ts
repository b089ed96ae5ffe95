/** `getHTTPStatus` and `get-http_status` both give get, http, status. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase())
}

/** Letters, digits, - and single inner _: valid for a server, a tool and a placeholder, and in every MCP client. */
export function plainName(text: string, fallback: string): string {
  const joined = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^A-Za-z\d-]+/g, '_')
    .slice(0, 60)
  return joined.replace(/^[_-]+|[_-]+$/g, '') || fallback
}

export function unusedName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted
  for (let count = 2; isTaken(name); count++) name = `${wanted}_${count}`
  return name
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/))
}
