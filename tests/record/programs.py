"""Programs for `tracepeak record`, which know nothing of it.

Usage: programs.py NAME

One that returns a model, and perhaps optimizers, leaves in sizes.json what PyTorch gives for their roles.
"""

import copy
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import types
from pathlib import Path

import torch
import torch.utils.checkpoint
from torch import nn

WIDTH = 256


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList(nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.BatchNorm1d(WIDTH), nn.Dropout(0.1))
                                    for _ in range(3))
        self.head = nn.Linear(WIDTH, 10)

    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return self.head(x)


def batch():
    return torch.randn(64, WIDTH)


def train(model, *optimizers, steps=5, before_backward=lambda step: None):
    optimizers = optimizers or [torch.optim.AdamW(model.parameters())]
    for step in range(1, steps + 1):
        model.zero_grad()
        loss = model(batch()).square().mean()
        before_backward(step)
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
        print("step", step, loss.item().hex(), flush=True)
    return model, *optimizers


def plain():
    return train(Net())


def two_optimizers():
    model = Net()
    return train(model, torch.optim.Adagrad(model.blocks.parameters()), torch.optim.AdamW(model.head.parameters()))


def accumulation():
    model = Net()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(4):
        optimizer.zero_grad()
        for _ in range(20):
            torch.utils.checkpoint.checkpoint(model, batch(), use_reentrant=False).sum().backward()
        optimizer.step()
    return model, optimizer


def closure():
    model = Net()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(4):
        optimizer.zero_grad()
        optimizer.step(lambda: model(batch()).sum().backward())
    return model, optimizer


def optimizer_in_backward():
    model = Net()
    optimizers = {weight: torch.optim.Adam([weight]) for weight in model.parameters()}
    for weight in optimizers:
        weight.register_post_accumulate_grad_hook(lambda weight: optimizers[weight].step())
    for _ in range(5):
        model.zero_grad()
        model(batch()).sum().backward()
    return model, *optimizers.values()


def on_a_thread(work):
    results = []
    thread = threading.Thread(target=lambda: results.append(work()))
    thread.start()
    thread.join()
    return results[0]


def loaded_on_a_thread():
    return train(on_a_thread(Net))


def mapped():
    torch.save(Net().state_dict(), "weights.pt")
    with torch.device("meta"):
        model = Net()
    model.load_state_dict(torch.load("weights.pt", mmap=True, weights_only=True), assign=True)
    return train(model)


def replaced_model():
    on_a_thread(Net)(batch())
    return train(Net())


def resumed():
    model = Net()
    optimizer = torch.optim.AdamW(model.parameters())
    for weight in model.parameters():
        optimizer.state[weight] = {"step": torch.tensor(9.0), "exp_avg": torch.zeros_like(weight),
                                   "exp_avg_sq": torch.ones_like(weight)}
    return train(model, optimizer)


def inference():
    model = Net().eval()
    with torch.inference_mode():
        for _ in range(50):
            nn.Softmax(-1)(model(batch()))
    return (model,)


def two_models():
    teacher, student = Net().requires_grad_(False), Net()
    student.add_module('größe "1"', nn.Linear(WIDTH, WIDTH))
    train(student, before_backward=lambda step: teacher(batch()))


def parts_of_a_model():
    model, loss = Net().eval(), nn.CrossEntropyLoss(torch.ones(10))
    with torch.no_grad():
        for step in range(1, 6):
            print("step", step)
            loss(model.forward(batch()), torch.zeros(64, dtype=torch.long))


def gan():
    """The critic steps twice for each of the generator's steps."""
    models = nn.ModuleList([Net(), Net()])
    optimizers = [torch.optim.AdamW(model.parameters()) for model in models]
    for part in [0, 0, 1] * 5:
        optimizers[part].zero_grad()
        models[part](batch()).sum().backward()
        optimizers[part].step()
    return models, *optimizers


def idle_optimizer():
    unused = torch.optim.SGD(nn.Linear(2, 2).parameters())
    train(Net(), steps=20)
    del unused


def own_optimizer():
    model = Net()
    for _ in range(40):
        model.zero_grad()
        model(batch()).sum().backward()
        with torch.no_grad():
            for weight in model.parameters():
                weight -= 1e-6 * weight.grad
    return (model,)


def compiled_within_step():
    update = torch.compile(lambda weight, momentum: weight.sub_(momentum), backend="eager")

    class Momentum(torch.optim.Optimizer):
        @torch.no_grad()
        def step(self):
            for weight in self.param_groups[0]["params"]:
                update(weight, self.state[weight].setdefault("momentum", torch.zeros_like(weight)))

    model = Net()
    return train(model, Momentum(model.parameters(), {}))


def endless_call():
    sys.modules["tracepeak_record.recorder"].MOST_CALLS = 1000
    nn.Sequential(nn.Linear(2, 2), *[nn.Tanh()] * 2000)(torch.ones(2))


def late_optimizer():
    return train(inference()[0].train())


def only_tensors():
    torch.ones(1000, 1000) @ torch.ones(1000, 1000)


def compiled():
    def backend(graph, inputs):
        print(graph.code)
        return graph

    model = Net()
    optimizer = torch.optim.AdamW(model.parameters())
    pickle.loads(pickle.dumps(copy.deepcopy(torch.compile(nn.Tanh(), backend="eager"))))
    train(torch.compile(model, backend=backend, fullgraph=True), optimizer)
    return model, optimizer


def compiled_with_backward():
    model = Net()
    optimizer = torch.optim.SGD(model.parameters())
    step = torch.compile(lambda x: model(x).sum().backward(), backend="eager")
    for _ in range(3):
        step(batch())
        optimizer.step()
    print(sum(torch._dynamo.utils.counters["graph_break"].values()), "graph breaks")


def compiled_without_autograd():
    model = Net()
    optimizer = torch.optim.AdamW(model.parameters())
    for weight in model.parameters():
        weight.grad = torch.ones_like(weight)
    step = torch.compile(lambda: optimizer.step(), backend="aot_eager")
    for _ in range(5):
        step()
    return model, optimizer


def compiled_fused_step():
    return compiled_step(fused=True)


def compiled_step(fused=None):
    model = Net()
    optimizer = torch.optim.AdamW(model.parameters(), fused=fused)
    step = torch.compile(lambda: optimizer.step(), backend="aot_eager")
    for _ in range(5):
        model.zero_grad()
        model(batch()).sum().backward()
        step()
    return model, optimizer


def leak():
    kept = []
    train(Net(), before_backward=lambda step: kept.append(torch.ones(1 << 18)))


def fused_attention():
    """PyTorch takes its fast path only in a layer that has no hooks."""
    layer = nn.TransformerEncoderLayer(WIDTH, 4, batch_first=True).eval()
    with torch.no_grad():
        print(layer(batch()[None]).double().sum().item().hex())


def beside_a_gpu():
    print("profiled before the model:", torch.autograd._profiler_enabled())
    return plain()


def on_a_feigned_gpu():
    """Of two GPUs it uses the second, which has the least free memory in the second step."""
    free = [900]
    torch.cuda.is_initialized, torch.cuda.device_count = lambda: True, lambda: 2
    torch.cuda.max_memory_reserved = torch.cuda.memory_reserved = lambda gpu: 50 * gpu
    torch.cuda.mem_get_info = lambda gpu: (free[-1], 1000)
    torch.cuda.get_per_process_memory_fraction = lambda gpu: float(os.environ["FRACTION"])
    train(Net(), before_backward=lambda step: free.append(700 if step == 2 else 900))


def distributed():
    torch.distributed.init_process_group("gloo")
    result = train(nn.parallel.DistributedDataParallel(Net()))
    torch.distributed.destroy_process_group()
    return result


def starts_its_peer():
    """Rank 0 starts rank 1, which is slower."""
    rank = int(os.environ.get("PEER", 0))
    if rank == 0:
        subprocess.Popen([sys.executable, *sys.argv], env={**os.environ, "PEER": "1"})
    torch.distributed.init_process_group("gloo", "file://" + os.path.abspath("store"), rank=rank, world_size=2)
    train(Net(), before_backward=lambda step: time.sleep(rank))


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        nn.Linear(2, 2)(torch.ones(2))
        return torch.autograd._profiler_enabled()


def loader_workers():
    for method in "fork", "spawn":
        loader = torch.utils.data.DataLoader(Samples(), num_workers=1, multiprocessing_context=method)
        print("workers profiled:", any(loader))
    return plain()


def forks_in_a_step():
    """Beside a GPU, a child that stops the profiler never returns from that."""
    stop = torch.autograd._disable_profiler
    parent = os.getpid()
    torch.autograd._disable_profiler = lambda: stop() if os.getpid() == parent else os._exit(1)

    def fork():
        if os.fork() == 0:
            signal.alarm(20)
            nn.Linear(2, 2)(torch.ones(2))
            print("child profiled:", torch.autograd._profiler_enabled())
            sys.exit(7)
        print("child's status:", os.waitstatus_to_exitcode(os.wait()[1]))

    in_second_step(fork)


def child(_):
    plain()


def forked():
    torch.ones(1 << 20)
    torch.multiprocessing.start_processes(child, nprocs=2, start_method="fork")


def in_second_step(action):
    train(Net(), before_backward=lambda step: step == 2 and action())


def crash():
    in_second_step(lambda: 1 / 0)


def out_of_memory():
    in_second_step(lambda: torch.empty(1 << 46))


def interrupted():
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    in_second_step(lambda: signal.raise_signal(signal.SIGINT))


def own_profiler():
    with torch.profiler.profile() as profiler:
        plain()
    print("own events:", len(profiler.events()) > 100)


def other_thread():
    on_a_thread(plain)


def folder_vanishes():
    os.rmdir("run")
    return plain()


def saves_at_the_end():
    try:
        return plain()
    finally:
        Path("checkpoint").touch()


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.wide, self.narrow = nn.Linear(32, 128), nn.Linear(128, 32)

    def __call__(self, *args, **kwargs):
        if "CHECKPOINT" not in os.environ:
            return super().__call__(*args, **kwargs)
        return torch.utils.checkpoint.checkpoint(super().__call__, *args, use_reentrant=False, **kwargs)

    def forward(self, x, bias=0, use_cache=False, cache=None):
        x = getattr(x, "__dict__", {}).get("values", x) + bias
        if use_cache:
            x = x.clone()
            cache.kept.append(x)
        wide = self.wide(x)
        mask = (wide > 0).float()
        return self.narrow(wide * mask).relu(), mask


class Stack(nn.Module):
    def __init__(self, run):
        super().__init__()
        self.layers, self.run = nn.ModuleList(Layer() for _ in range(6)), run

    def forward(self, x):
        return self.run(self.layers, x)


def train_stack(run, loss=lambda output: output.square().mean()):
    model = Stack(run)
    optimizer = torch.optim.SGD(model.parameters())
    for _ in range(3):
        loss(model(torch.randn(16, 256, 32))).backward()
        optimizer.step()
        optimizer.zero_grad()


def run_in_turn(layers, x):
    for layer in layers:
        x = layer(x)
    return x


def returned_masks():
    def run(layers, x):
        total = 0
        for layer in layers:
            x, mask = layer(x)
            total = total + (x[..., :1] * mask).sum()
        return total

    train_stack(run)


def detached_outputs():
    def run(layers, x):
        for layer in layers:
            x = layer(x)[0]
            x = x * 2 + x.detach() * layer.narrow.bias
        return x

    train_stack(run)


def keyword_inputs():
    def run(layers, x):
        for layer, bias in zip(layers, [torch.randn_like(x) for _ in layers]):
            x = layer(x, bias=bias)[0]
        return x

    train_stack(run)


def unsaved_ending():
    """The rerun of a checkpointed layer stops before the operators that save nothing."""
    forward = Layer.forward
    Layer.forward = lambda layer, x: forward(layer, x)[0] + torch.ones(16, 256, 1024).sum()
    train_stack(lambda layers, x: sum(layer(x) for layer in layers))


def parallel_branches():
    """But it does run operators that save only older tensors."""
    def forward(layer, x):
        branch = (layer.wide(x).repeat(1, 1, 4) + 1).view(16, 256, 16, 32).mean(2)
        return branch + layer.wide(x)[..., :32]

    Layer.forward = lambda layer, x: forward(layer, x.tanh())
    train_stack(lambda layers, x: sum(layer(x.requires_grad_()) for layer in layers))


def dropout_and_mean():
    """It starts only after the mean's node, and uses the dropout's workspace, if that has one."""
    Layer.forward = lambda layer, x: nn.functional.dropout(layer.wide(x)).view(16, 256, 4, 32).mean(2)
    train_stack(lambda layers, x: sum(layer(x) for layer in layers))


def kept_maps():
    """Its copy of a saved tensor lasts until the nodes, even if the program keeps the first one."""
    def forward(layer, x):
        weights = (x @ x.transpose(1, 2)).softmax(-1)
        x = x + layer.narrow(layer.wide(weights @ x))
        layer.kept = weights.detach()
        return x

    Layer.forward = forward
    train_stack(run_in_turn)


def kept_features():
    """But that copy is gone when the layer's earlier nodes run."""
    earlier = nn.Sequential(nn.Linear(32, 512), nn.GELU(), nn.Linear(512, 32))

    def forward(layer, x):
        features = layer.wide(earlier(x)).relu()
        x = x + layer.narrow(features)
        layer.kept = features.detach()
        return x

    Layer.forward = forward
    train_stack(run_in_turn)


def kept_last():
    """A kept tensor may be the only one that the layer makes and saves."""
    def forward(layer, x):
        features = layer.wide(x).relu()
        x = x + layer.narrow(features)
        layer.kept = features.detach()
        return x

    Layer.forward = forward
    train_stack(run_in_turn)


def train_keeping_outputs(forward):
    kept = []

    def run(layers, x):
        kept[:] = [layer(x)[0] for layer in layers]
        return sum(output.mean() for output in kept)

    Layer.forward = forward
    train_stack(run)


def kept_saved_outputs():
    train_keeping_outputs(lambda layer, x: [layer.wide(x).sigmoid()])


def kept_outputs_with_statistics():
    def forward(layer, x):
        output = layer.wide(layer.narrow(layer.wide(x).tanh()).tanh())
        return output, output.mean()

    train_keeping_outputs(forward)


def dropped_heads():
    """Saved outputs that go after the model's call are gone in backward."""
    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    train_stack(lambda layers, x: [layer(x) for layer in layers], lambda outputs: sum(map(torch.mean, outputs)))


def dropped_views():
    Layer.forward = lambda layer, x: layer.wide(x).sigmoid().flatten(1)
    train_stack(lambda layers, x: [layer(x) for layer in layers], lambda outputs: sum(map(torch.mean, outputs)))


def views_saved_by_the_loss():
    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    train_stack(lambda layers, x: [layer(x) for layer in layers],
                lambda outputs: sum(output.view(-1).norm() for output in outputs))


def copies_in_the_loss():
    """A detached copy keeps a dropped output's memory."""
    def loss(outputs):
        total = sum(map(torch.mean, outputs))
        outputs[:] = [output.detach() for output in outputs]
        return total + torch.ones(16, 256, 1024).sum() + sum((output * weight).mean() for output in outputs)

    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    weight = torch.ones(128, requires_grad=True)
    train_stack(lambda layers, x: [layer(x) for layer in layers], loss)


def copies_saved_by_the_loss():
    """Such a copy goes when the loss's node has run, long before the layer's."""
    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    weight = torch.ones(128, requires_grad=True)
    train_stack(lambda layers, x: [layer(x) for layer in layers],
                lambda outputs: sum(output.mean() + (output.detach() @ weight).mean() for output in outputs))


def copies_saved_after_each_layer():
    def run(layers, x):
        total = 0
        for layer in layers:
            output = layer(x)
            total = total + output.mean() + (output.detach() @ weight).mean()
        return total

    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    weight = torch.ones(128, requires_grad=True)
    train_stack(run)


def copies_saved_by_the_next_layer():
    def run(layers, x):
        total, earlier = 0, torch.ones(16, 256, 128)
        for layer in layers:
            output = layer(x, earlier)
            total, earlier = total + output.mean(), output.detach()
        return total

    Layer.forward = lambda layer, x, earlier: layer.wide(x + layer.narrow(earlier)).sigmoid()
    train_stack(run)


def copy_as_target():
    """The copy goes just before the first node of a layer."""
    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    train_stack(lambda layers, x: [layer(x) for layer in layers],
                lambda outputs: sum(nn.functional.mse_loss(output, outputs[0].detach()) for output in outputs[1:])
                + outputs[0].mean())


def clipped_in_hooks():
    """The profiler gives a node no sequence number if a hook runs an operator in it."""
    def run(layers, x):
        outputs = [layer(x) for layer in layers]
        for output in outputs:
            output.register_hook(lambda gradient: gradient.clamp(-1, 1))
        return outputs

    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    train_stack(run, lambda outputs: sum(map(torch.mean, outputs)))


def loss_with_copy(model, x):
    output = model(x)
    return output.mean() + (output.detach() @ model[0].bias).mean()


def copies_with_compiled_backward():
    from torch._dynamo import compiled_autograd, utils

    model = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Sigmoid())
    optimizer = torch.optim.SGD(model.parameters())
    for _ in range(4):
        loss = loss_with_copy(model, batch())
        with compiled_autograd._enable(torch.compile(backend="eager", fullgraph=True)):
            loss.backward()
        optimizer.step()
    print(utils.counters["stats"]["unique_graphs"], "graphs")


def copies_in_a_retained_graph():
    model = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Sigmoid())
    loss = loss_with_copy(model, batch())
    for _ in range(50):
        loss.backward(retain_graph=True)
    print("hooks of others:", len(loss.grad_fn.register_prehook(print).hooks_dict_ref()) - 1)


def heads_saved_by_the_loss():
    Layer.forward = lambda layer, x: layer.wide(x).sigmoid()
    train_stack(lambda layers, x: [layer(x) for layer in layers], lambda outputs: sum(map(torch.norm, outputs)))


def thin_residuals():
    """An input goes with the last node that saved anything, before the gradients are added."""
    linear = nn.Linear(32, 32)
    Layer.forward = lambda _, x: x + linear(x)
    train_stack(lambda layers, x: run_in_turn(layers, linear(x.repeat(8, 1, 1))) @ torch.ones(32))


def only_inputs_saved():
    """Checkpointing frees nothing here, and adds the random state of each call."""
    linear = nn.Linear(32, 32)
    Layer.forward = lambda _, x: linear(x)
    train_stack(lambda layers, x: run_in_turn(layers, linear(x[0])))


def nothing_saved():
    linear = nn.Linear(32, 32)
    Layer.forward = lambda _, x: x + 1
    train_stack(lambda layers, x: run_in_turn(layers, linear(x)))


def upsampled():
    def run(layers, x):
        return sum(nn.functional.interpolate(layer(x)[0], scale_factor=2) for layer in layers)

    train_stack(run)


class KeyCache:
    pass


def wrapped_inputs():
    def run(layers, x):
        for layer in layers:
            x = layer(types.SimpleNamespace(values=x * 2), bias=torch.ones(32))[0]
        return x

    train_stack(run)


def cached():
    cache = KeyCache()

    def run(layers, x):
        cache.kept = []
        for layer in layers:
            x = layer(x, use_cache="CHECKPOINT" not in os.environ, cache=cache)[0]
        return x

    train_stack(run)


def train_with_wide_forward(zero_before_forward=lambda *_: None, zero_before_backward=lambda *_: None):
    model = Net()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(3):
        zero_before_forward(model, optimizer)
        loss = model(batch()).sum() + torch.ones(int(os.environ["SIZE"]), WIDTH, WIDTH, 8).sum()
        zero_before_backward(model, optimizer)
        loss.backward()
        optimizer.step()


def kept_gradients():
    train_with_wide_forward(lambda _, optimizer: optimizer.zero_grad(set_to_none=False))


def kept_by_the_model():
    train_with_wide_forward(lambda model, _: model.zero_grad(False))


def zeroed_after_forward():
    train_with_wide_forward(zero_before_backward=lambda model, _: model.zero_grad())


def odd_arguments():
    """None of them may end the recording."""
    endless = []
    endless.append(endless)
    passing = nn.Identity()
    passing([endless, list(range(100_000)), torch.eye(3).to_sparse(), torch.empty(3, device="meta")])
    swapping = nn.Sequential(passing)
    swapping.forward = lambda x: torch.utils.swap_tensors(passing(x), batch())
    swapping(batch())
    halving = nn.Sequential(passing)
    halving.forward = lambda x: (x.chunk(2)[0], x.mul_(2))
    halving(batch().requires_grad_() * 1)
    torch.vmap(torch.func.grad(lambda x: passing(x).sum()))(batch())
    return plain()


def freed_by_a_thread():
    """Another thread frees a graph while the model's call ends. A third has loaded the data."""
    data = on_a_thread(lambda: torch.randn(1024, 256, 64))
    scores = queue.Queue()

    def log():
        while scores.get().item() is not None:
            scores.task_done()

    threading.Thread(target=log, daemon=True).start()
    model = nn.Sequential(*(layer for _ in range(20) for layer in (nn.Linear(64, 64), nn.GELU())))
    forward = model.forward
    model.forward = lambda x: scores.put(forward(x).mean()) or model[0](x).square().mean()
    optimizer = torch.optim.SGD(model.parameters())
    for step in range(30):
        model(data[step]).backward()
        scores.join()
        optimizer.step()


def handed_to_a_thread():
    """A thread that keeps 24 MiB of its own frees 40 MiB before the first step, and one of two equal blocks in each."""
    data = on_a_thread(lambda: torch.ones(6 << 20))
    handed, kept = [torch.ones(10 << 20)], []
    model = nn.Linear(WIDTH, 4)
    on_a_thread(handed.clear)
    optimizer = torch.optim.SGD(model.parameters())
    for _ in range(6):
        model(batch()).sum().backward()
        handed.append(torch.zeros(1 << 18))
        kept.append(torch.full((1 << 18,), data[0].item()))
        on_a_thread(handed.clear)
        torch.empty(1)
        optimizer.step()


def traced():
    model = nn.Sequential(nn.Linear(WIDTH, 4))
    print(torch.jit.trace(model, batch()).graph)
    return plain()


def main():
    torch.manual_seed(0)
    torch.set_num_threads(1)
    result = globals()[sys.argv[1]]()
    if not result:
        return
    model, *optimizers = result
    sizes = {
        "weights": sum(tensor.nbytes for tensor in (*model.parameters(), *model.buffers())),
        "gradients": sum(weight.grad.nbytes for weight in model.parameters() if weight.grad is not None),
        "optimizer state": sum(tensor.nbytes for optimizer in optimizers for state in optimizer.state.values()
                               for tensor in state.values()),
    }
    Path("sizes.json").write_text(json.dumps(sizes))


if __name__ == "__main__":
    main()
