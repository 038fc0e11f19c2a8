/** The Predict tool: collects the clicks that answer a question about the next step. Python grades them. */
import { createMarkers } from "./shapes.js";

export class Quiz {
  /** @type {XY[]} */
  clicks = [];
  /** The step whose question is open, or -1. */
  questionIndex = -1;

  /** @param {import("./lesson-board.js").LessonBoard} board */
  constructor(board) {
    this.board = board;
  }

  /** Go to the next step that has a question, starting over after the last. */
  askQuestion() {
    const { board } = this;
    const { frames, player } = board;
    const getRequiredIndices = () => [...frames.getNearbyIndices(player.index, 1), ...frames.getNearbyIndices(0, 1)];
    const run = () => {
      if (board.tool !== "predict") return;
      const index = getRequiredIndices().find((i) => frames.get(i).question);
      if (index === undefined) return board.showNote(board.setup.text.nothing_to_predict);
      [this.clicks, this.questionIndex] = [[], index];
      player.jumpTo(index);
      board.showNote(board.frame.question?.prompt ?? "", [], index);
    };
    this.questionIndex = -1;
    frames.enqueue({ getRequiredIndices, run });
  }

  /** @param {XY} position */
  addClick(position) {
    const { board } = this;
    const { question } = board.frame;
    if (!question || this.questionIndex !== board.player.index) return this.askQuestion();
    this.clicks.push(position);
    board.showNote(question.prompt, [createMarkers(this.clicks, "diamond", 12)], this.questionIndex);
    if (this.clicks.length < question.click_count) return;
    this.questionIndex = -1;
    board.connection.send({ quiz_clicks: this.clicks });
  }

  /** Reveal the next step, unless Python rejected the clicks as an invalid answer. @param {Note | null} [note] */
  handleGrade(note) {
    const { frames, player } = this.board;
    if (note?.index === player.index) [this.clicks, this.questionIndex] = [[], player.index];
    else frames.stepBy(1);
  }
}
