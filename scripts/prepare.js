// The `prepare` script: builds the package. It is JavaScript, since it runs before the compiler may be installed.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

/** Runs the npm that started this script. On Windows, `npm` itself is a batch file, which would need a shell. */
function runNpm(...args) {
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' });
}

// For a git URL, npm installs the dependencies in a temporary clone. That install inherits `--global`, and then puts
// none of them there. These flags override the inherited ones.
const LOCAL_FLAGS = ['--global=false', '--location=project', '--prefix', '.'];

if (!fs.existsSync('node_modules/typescript'))
  runNpm('ci', ...LOCAL_FLAGS, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
runNpm('run', ...LOCAL_FLAGS, '--silent', 'build');
