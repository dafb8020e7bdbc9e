// A player for each upcoming clip, so that the next is loaded before it is shown.
const players = new Map();
let muted = true;

function showVideo(tasks, restart) {
  const wanted = new Set(tasks.map((task) => task.video));
  for (const [token, player] of players) {
    if (wanted.has(token)) continue;
    player.removeAttribute("src");
    player.load(); // lets go of its connection
    player.remove();
    players.delete(token);
  }
  for (const token of wanted) {
    if (players.has(token)) continue;
    const settings = { src: `videos/${token}.mp4`, preload: "auto", loop: true, controls: true, playsInline: true, tabIndex: -1 };
    players.set(token, Object.assign(document.createElement("video"), settings));
    document.querySelector("#players").append(players.get(token));
  }
  for (const [token, player] of players) {
    Object.assign(player, { hidden: token !== tasks[0].video, muted });
    if (player.hidden) player.pause();
  }
  if (restart && tasks.length) replay();
}

const shownVideo = () => [...players.values()].find((player) => !player.hidden);
const play = () => shownVideo().play().catch(() => {}); // the next item may interrupt it

function replay() {
  shownVideo().currentTime = 0;
  play();
}

function toggleSound(button) {
  shownVideo().muted = muted = !muted;
  button.ariaPressed = !muted;
}
