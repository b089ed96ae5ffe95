// Shows pushed notices and opens their page. It caches nothing: a stale card must never be decided on.

addEventListener('install', () => self.skipWaiting())

addEventListener('push', (event) => {
  const { title, body, path, tag } = event.data.json()
  event.waitUntil(self.registration.showNotification(title, { body, tag, data: path, icon: '/icon-192.png' }))
})

addEventListener('notificationclick', (event) => {
  event.notification.close()
  const url = new URL(event.notification.data, location.origin)
  event.waitUntil(open(url.origin === location.origin ? url.href : '/'))
})

/** Never steers a window that shows something else: someone may be about to press a button there. */
async function open(url) {
  const windows = await self.clients.matchAll({ type: 'window', includeUncontrolled: true })
  const showing = windows.find((client) => client.url === url)
  return showing ? showing.focus() : self.clients.openWindow(url)
}
