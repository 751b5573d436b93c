// Preloaded into a server process. Advances `Date.now` by the number of seconds in the file at `CLOCK_FILE`.
const fs = require('node:fs');

const realNow = Date.now;
Date.now = () => realNow() + 1000 * Number(fs.readFileSync(process.env.CLOCK_FILE, 'utf8'));
