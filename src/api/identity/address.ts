import ipaddr from 'ipaddr.js'

type Address = ipaddr.IPv4 | ipaddr.IPv6

/** Some proxies add the client's port. */
function parse(hop: string): Address | undefined {
  const text = hop.trim().replace(/^(?:([\d.]+)|\[(.+)\])(?::\d+)?$/, '$1$2')
  return ipaddr.isValid(text) ? ipaddr.process(text) : undefined
}

function isWithin(address: Address, network: string): boolean {
  const [base, bits] = network.includes('/') ? ipaddr.parseCIDR(network) : [ipaddr.process(network)]
  return base.kind() === address.kind() && address.match(base, bits ?? base.toByteArray().length * 8)
}

/** The nearest hop that is not a trusted proxy. What lies further left in the header is the client's own claim. */
export function clientAddress(
  peer: string,
  forwardedFor: string | undefined,
  trusted: readonly string[],
): string {
  let client = parse(peer)
  for (const hop of forwardedFor?.split(',').reverse() ?? []) {
    const nearer = client
    const further = parse(hop)
    if (!nearer || !further || !trusted.some((network) => isWithin(nearer, network))) break
    client = further
  }
  return client?.toString() ?? '::'
}
