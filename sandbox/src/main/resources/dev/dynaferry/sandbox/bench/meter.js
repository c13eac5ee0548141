// Counts dynalite's requests by action, and delays them. A proxy would compete for the CPU.
// GET /meter/MILLISECONDS gives the counts since the last such call, and sets the delay.
const [serve] = server.listeners('request')
let counts = {}
let delay = 0
server.removeAllListeners('request').on('request', (request, response) => {
  if (request.url.startsWith('/meter/')) {
    response.end(JSON.stringify(counts))
    counts = {}
    delay = Number(request.url.split('/')[2])
    return
  }
  const action = String(request.headers['x-amz-target']).split('.')[1]
  counts[action] = (counts[action] ?? 0) + 1
  if (delay === 0) serve(request, response)
  else setTimeout(serve, delay, request, response)
})
