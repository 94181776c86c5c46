import { join } from "node:path";

/**
 * Returns the paths of the deployment rooted at `home`. `.env` configures the data and backup directories separately.
 */
export function getDeploymentLayout(homeDirectory: string) {
  return {
    home: homeDirectory,
    envFile: join(homeDirectory, ".env"),
    releases: join(homeDirectory, "releases"),
    current: join(homeDirectory, "current"),
    logs: join(homeDirectory, "logs"),
    ngrokConfig: join(homeDirectory, "ngrok.yml"),
    command: join(homeDirectory, "spchat"),
  };
}

export type DeploymentLayout = ReturnType<typeof getDeploymentLayout>;
