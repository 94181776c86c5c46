import { afterAll, beforeAll, onTestFinished } from "vitest";
import { Simulator } from "../simulator/simulator";
import { AppServer } from "./app-server";
import { ApiClient } from "./api-client";

async function createFixture(env) {
  const upstream = await new Simulator().start();
  const server = await AppServer.createAndStart(upstream, env);
  return { upstream, server, client: await ApiClient.signIn(server) };
}

const disposeFixture = ({ server, upstream }) => Promise.all([server?.dispose(), upstream?.stop()]);

/**
 * Creates a simulator, a server and a signed-in client that all tests of a file share. The returned object is populated
 * in `beforeAll`.
 */
export function createSuiteFixture(env = {}) {
  const fixture = {};
  beforeAll(async () => void Object.assign(fixture, await createFixture(env)));
  afterAll(() => disposeFixture(fixture));
  return fixture;
}

/**
 * Creates a simulator, a server and a signed-in client for the current test only, so the test may kill, lock or corrupt
 * the server.
 */
export async function createTestFixture(env = {}) {
  const fixture = await createFixture(env);
  onTestFinished(() => disposeFixture(fixture));
  return fixture;
}

/** Creates a simulator and a server that has never been started and has no owner password. */
export async function createUnstartedServer(env = {}) {
  const upstream = await new Simulator().start();
  const server = await AppServer.create(upstream, env);
  onTestFinished(() => disposeFixture({ server, upstream }));
  return { upstream, server };
}
