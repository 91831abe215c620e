"""A small transformers model of each family, with random weights, for tests and for gpu.py."""

import torch
import transformers as hub

SIZE = {"height": 96, "width": 128}
LABELS = dict(enumerate(["person", "motorbike", "aeroplane", "sofa"]))
TRANSFORMER = {
    "d_model": 32,
    "decoder_ffn_dim": 16,
    "decoder_layers": 2,
    "num_queries": 10,
    "id2label": LABELS,
}
HYBRID_ENCODER = {
    "encoder_in_channels": [8, 16, 16],
    "encoder_hidden_dim": 32,
    "encoder_ffn_dim": 16,
    "decoder_in_channels": [32] * 3,
    "decoder_attention_heads": 2,
    "num_queries": 12 * 16 + 6 * 8 + 3 * 4,  # every cell, so that rounding cannot pick others
}
RESNET = {"embedding_size": 8, "hidden_sizes": [8, 8, 16, 16], "depths": [1] * 4}


def detr():
    backbone = hub.ResNetConfig(out_features=["stage4"], layer_type="basic", **RESNET)
    config = hub.DetrConfig(
        backbone_config=backbone, encoder_layers=1, encoder_ffn_dim=16, **TRANSFORMER
    )
    return hub.DetrForObjectDetection(config), hub.DetrImageProcessor(size=SIZE)


def rt_detr(config=hub.RTDetrConfig, model=hub.RTDetrForObjectDetection):
    backbone = hub.RTDetrResNetConfig(out_indices=[2, 3, 4], layer_type="basic", **RESNET)
    sizes = {"anchor_image_size": [96, 128], **TRANSFORMER, **HYBRID_ENCODER}
    return model(config(backbone_config=backbone, **sizes)), hub.RTDetrImageProcessor(size=SIZE)


def rt_detr_v2():
    return rt_detr(hub.RTDetrV2Config, hub.RTDetrV2ForObjectDetection)


def d_fine():
    backbone = hub.HGNetV2Config(
        stem_channels=[3, 8, 8],
        hidden_sizes=[8, 8, 16, 16],
        stage_in_channels=[8, 8, 8, 16],
        stage_mid_channels=[8] * 4,
        stage_out_channels=[8, 8, 16, 16],
        stage_num_blocks=[1] * 4,
        stage_numb_of_layers=[1] * 4,
        out_indices=[2, 3, 4],
    )
    sizes = {"depth_mult": 0.34, "max_num_bins": 8, **TRANSFORMER, **HYBRID_ENCODER}
    config = hub.DFineConfig(backbone_config=backbone, **sizes)
    return hub.DFineForObjectDetection(config), hub.RTDetrImageProcessor(size=SIZE)


def rf_detr():
    """As in RF-DETR Base, the backbone's size is no whole number of windows."""
    backbone = hub.RfDetrDinov2Config(
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        out_indices=[1, 2],
        num_windows=2,
        image_size=98,
    )
    config = hub.RfDetrConfig(
        backbone_config=backbone, c2f_num_blocks=1, group_detr=1, **TRANSFORMER
    )
    return hub.RfDetrForObjectDetection(config), hub.RfDetrImageProcessor()


def depth_anything(kind="metric", max_depth=20):
    backbone = hub.Dinov2Config(
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        out_indices=[1, 2],
        reshape_hidden_states=False,
    )
    config = hub.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=16,
        reassemble_factors=[4, 2],
        neck_hidden_sizes=[8] * 2,
        fusion_hidden_size=8,
        head_hidden_size=8,
        depth_estimation_type=kind,
        max_depth=max_depth,
    )
    size = {"height": 84, "width": 112}
    return hub.DepthAnythingForDepthEstimation(config), hub.DPTImageProcessor(size=size)


def glpn():
    config = hub.GLPNConfig(
        hidden_sizes=[8] * 4, depths=[1] * 4, num_attention_heads=[1] * 4, decoder_hidden_size=8
    )
    return hub.GLPNForDepthEstimation(config), hub.GLPNImageProcessor()


DETECTORS = [detr, rt_detr, rt_detr_v2, d_fine, rf_detr]
DEPTH_MODELS = [depth_anything, glpn]


def save(family, folder, gain=1.0, **options):
    """Return the model and its image processor. The usual initial weights ignore the image."""
    torch.manual_seed(0)
    model, processor = family(**options)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.ConvTranspose2d | torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=gain * layer.weight[0].numel() ** -0.5)
        elif isinstance(layer, torch.nn.Embedding):
            torch.nn.init.normal_(layer.weight)
        elif type(layer).__name__.endswith("BatchNorm2d"):
            torch.nn.init.uniform_(layer.weight, 0.8, 1.2)
    for part in (model, processor):
        part.save_pretrained(folder)
    return model.eval(), processor
