// `npm run test:package [pack|git]` installs the package from the given sources (both by default) and runs a chat smoke
// test.
import { verifyPackageInstall } from "./support/package-install";

for (const source of process.argv.length > 2 ? process.argv.slice(2) : ["pack", "git"]) {
  await verifyPackageInstall(source);
  console.log(`Installed from ${source}, and the chat loop works.`);
}
