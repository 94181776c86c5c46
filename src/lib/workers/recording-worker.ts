import { parentPort, workerData } from "node:worker_threads";
import { expose } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import { openRecordingStore } from "../recordings/recording-store";

if (parentPort) expose(openRecordingStore(workerData.dataDir, workerData.apiKey), nodeEndpoint(parentPort));
