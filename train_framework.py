"""Train the four networks, on as many ranks as there are.

mpiexec -n N python train_framework.py [--gpu] ...     in a checkout
stepchem train ...                                     once installed
"""

import sys
from collections.abc import Sequence

from stepchem.models.device import out_of_memory, tune_allocator, use_gpu
from stepchem.training.flags import parse_flags
from stepchem.training.folder import RunFolder
from stepchem.training.job import Job
from stepchem.training.launcher import become_mpiexec
from stepchem.training.plan import Plan, agree_on_plan, ranks_to_start
from stepchem.training.watchdog import Watchdog


def main(argv: Sequence[str] | None = None) -> int:
    """Give the exit status: 0 once the run is finished, 128 + N if signal N stopped it, else 1."""
    argv = sys.argv[1:] if argv is None else argv
    job = Job()
    try:
        flags = parse_flags(argv)
        if (ranks := ranks_to_start(flags, job)) > 1:
            become_mpiexec(ranks, __file__, argv)
        job.start()
        plan, folder = agree_on_plan(flags, job)
        with Watchdog(job, plan.settings.timeout) as watchdog, out_of_memory():
            return train(job, plan, folder, watchdog)
    except (Exception, KeyboardInterrupt) as error:
        return job.fail(error)


def train(job: Job, plan: Plan, folder: RunFolder | None, watchdog: Watchdog) -> int:
    """The run, as every rank goes through it. Only rank 0 has a `folder`."""
    # These take a second and start MPI, which neither --help nor --ranks should do.
    import chainer
    import chainermn

    from stepchem.models.cascade import NETWORKS, Cascade
    from stepchem.models.communicators import create_communicator
    from stepchem.models.evaluator import CascadeEvaluator
    from stepchem.models.optimizers import Schedule, make_adam
    from stepchem.models.parameter_server import ParameterServerOptimizer
    from stepchem.models.updater import CascadeUpdater
    from stepchem.training.best import BestModel
    from stepchem.training.checkpoints import Checkpoints
    from stepchem.training.data import load_data, scatter
    from stepchem.training.plots import Plots
    from stepchem.training.progress import Progress, banner
    from stepchem.training.scoring import calibrate, product_scorer
    from stepchem.training.signals import stop_on_signals
    from stepchem.training.state import restore
    from stepchem.training.threads import share_cores

    settings = plan.settings

    # This rank's share of the hardware, and the communicator.
    threads = share_cores(job.host, settings.threads)
    tune_allocator()
    device = use_gpu(job.host.rank) if settings.gpu else chainer.get_device("@numpy")
    comm = create_communicator(settings.communicator, settings.gpu, settings.float16)

    # The four networks.
    cascade = Cascade(settings.architecture, settings.seed)
    if plan.weights is not None:
        restore(cascade, plan.weights)
    cascade.to_device(device)

    # Four Adams, each inside a multi-node optimizer.
    optimizers = {}
    for name in NETWORKS:
        adam = make_adam(cascade.networks[name], settings.weight_decay)
        if settings.communicator == "parameter_server":
            optimizers[name] = ParameterServerOptimizer(adam, comm)
        else:
            optimizers[name] = chainermn.create_multi_node_optimizer(adam, comm)

    # The data, scattered over the ranks.
    with watchdog.patient():
        data = load_data(
            settings.train_path,
            settings.valid_path,
            settings.size,
            settings.seed,
            settings.architecture,
            settings.read_options,
            job.say,
        )
        train_feed, valid_feed = scatter(data, comm, settings.global_batch, settings.seed)
    plan.check_data(data.digest)
    iterations = settings.epoch * train_feed.steps_per_epoch
    if plan.start == iterations and job.ask_leader(
        lambda: folder and folder.is_finished(iterations)
    ):
        job.say(f"the run in {plan.out} is finished; a larger --epoch would train it on")
        return 0

    # The updater, the trainer and the evaluator.
    rates = dict.fromkeys(NETWORKS, settings.lr) | {"pair": settings.pairlr}
    schedule = Schedule(rates, iterations, settings.decay_iter)
    updater = CascadeUpdater(
        train_feed, optimizers, cascade, comm, schedule, settings.dropout, settings.seed
    )
    trainer = chainer.training.Trainer(
        updater,
        stop_trigger=lambda _: updater.iteration >= iterations or updater.stopping,
        out=str(plan.out) if folder else ".",
    )

    def each_epoch(_: chainer.training.Trainer) -> bool:
        return bool(updater.is_new_epoch)

    evaluator = CascadeEvaluator(valid_feed, cascade, comm, product_scorer(data.valid))
    trainer.extend(evaluator, trigger=each_epoch)

    # The extensions that keep rank 0's records.
    if folder:
        log = chainer.training.extensions.LogReport(trigger=each_epoch, log_name=None)
        best = BestModel(cascade)
        checkpoints = Checkpoints(folder, settings, data.digest, log, best)
        plots = Plots(folder.path, log)
        trainer.extend(log, trigger=each_epoch)
        trainer.extend(best, trigger=each_epoch)
        trainer.extend(Progress(log, settings.epoch, iterations))
        trainer.extend(checkpoints)
        trainer.extend(plots, trigger=each_epoch)

    # Where the run starts from.
    if plan.snapshot is not None:
        restore(trainer, plan.snapshot.state)
        plan.snapshot.state.clear()
    job.say(banner(plan, comm, threads, cascade, data))
    if folder:
        folder.begin(plan.start, settings.to_json(), data.skipped, job.say)
    if plan.weights is not None:
        untouched = evaluator()
        if folder:
            best.consider(untouched, epoch=0)
            job.say(f"before fine-tuning: top-1 {best.top1:.3f}")

    with stop_on_signals(updater) as signals:
        trainer.run(show_loop_exception_msg=False)

    if folder:
        checkpoints.complete(trainer)
        plots.draw()
    # This also holds the others back until rank 0 has written everything.
    signal_number = max(job.world.allgather(max(signals, default=0)))
    if updater.iteration < iterations:
        job.say(f"stopped and saved after step {updater.iteration}: --resume {plan.out} continues")
        return 128 + signal_number

    calibrate(plan.out / "model.npz", valid_feed, comm, device)
    if folder:
        folder.mark_finished(iterations)
        job.say(f"best: top-1 {best.top1:.3f} after epoch {best.epoch}, saved as {folder.model}")
    comm.finalize()
    return 0


if __name__ == "__main__":
    sys.exit(main())
