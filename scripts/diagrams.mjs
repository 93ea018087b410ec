// `npm run diagrams`: draws docs/chart-TYPE.svg again for each one that exists. To add one, create the file empty.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';

for (const file of readdirSync('docs')) {
  const type = /^chart-(.+)\.svg$/.exec(file)?.[1];
  if (type)
    writeFileSync(`docs/${file}`, execFileSync(process.execPath, ['dist/troupe.js', 'chart', type, '--format=svg']));
}
