import { hiddenLimitScenario, incidentScenario, longOutageScenario } from "./incident-costs.ts";
import { failuresScenario, mixedScenario } from "./mixed-calls.ts";
import { owedRoomScenario } from "./owed-room.ts";
import { writesScenario } from "./real-writes.ts";

export const SCENARIOS = {
  mixed: mixedScenario,
  writes: writesScenario,
  failures: failuresScenario,
  "owed-room": owedRoomScenario,
  "dead-token": incidentScenario(["unauthorized"]),
  ban: incidentScenario(["blocked", "blocked_untimed"]),
  outage: incidentScenario(["refused", "server_error", "timeout"]),
  "long-outage": longOutageScenario,
  "hidden-limit": hiddenLimitScenario,
};
