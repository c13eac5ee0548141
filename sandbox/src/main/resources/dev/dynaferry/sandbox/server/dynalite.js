// Runs dynalite in memory on a free loopback port, prints the port, and ends with its parent.
const stateMs = 30
const server = require('dynalite')({createTableMs: stateMs, deleteTableMs: stateMs, updateTableMs: stateMs})
server.keepAliveTimeout = 0
server.listen({port: 0, host: '127.0.0.1', backlog: 1024}, () => console.log(server.address().port))

// dynalite throws when a client hangs up in mid-request, which must not take the tables with it.
process.on('uncaughtException', error => {
  if (error.code !== 'ECONNRESET') console.error(error)
})
// The parent holds the other end of stdin, so it closes however the parent ends.
process.stdin.on('close', () => process.exit()).resume()
// Ctrl-C reaches the whole process group, and the parent still needs the tables while it stops.
process.on('SIGINT', () => {})
