import { afterAll, afterEach } from "vitest";
import { assertNoContractViolations } from "./openrouter-contract";

afterEach(assertNoContractViolations);
afterAll(assertNoContractViolations);
