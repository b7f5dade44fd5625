// This page's own steps, in the order of the key presses. Slow ones may reach the folder in another order.

import { post, save } from "./server.js";
import { logLength } from "./state.js";

const steps = [];

// Saves something that an undo can take back. `task` is given the function that sends its one request.
// `lasting` says why it can't be undone, if so.
export function saveStep(task, { beside = false, lasting = "" } = {}) {
  const step = { id: null, slow: beside, lasting };
  const send = async (route, body) => {
    const answer = await post(route, { ...body, since: logLength() });
    step.id = answer.id;
    return answer;
  };
  steps.push(step);
  step.done = save(() => task(send), { beside }).then((worked) => {
    step.slow = false;
    const leftNothing = !step.id && !(worked && lasting);
    if (leftNothing && steps.includes(step)) steps.splice(steps.indexOf(step), 1);
    return worked;
  });
  return step.done;
}

// Takes the last step off the list. Returns it, and those before it, the latest first.
export function takeLastStep() {
  const all = steps.toReversed();
  steps.pop();
  return all;
}
