# Every setting at its default, for params:= and for --params.
/**:
  ros__parameters:
    # Tracker checkpoint, or a folder from export. Empty means the shipped weights.
    model: ""
    # Hub name or folder of a transformers object detector, a MOTChallenge det.txt, topic for the
    # boxes of another node, or none for a model with classes of its own.
    detector: "facebook/detr-resnet-50"
    # Seconds of stream time between detector runs; 0 is every frame. -1 means 0.25 for a model on
    # a CPU, and 0 otherwise.
    detector_period: -1.0
    # Whether the node waits for a detector on a CPU, as replay does.
    wait_for_detector: false
    # Size that images are resized to for a detector that takes any size. -1 means their own, but
    # from 0.3 to 0.44.
    detector_megapixels: -1.0
    # Also detect in this many overlapping tiles along each side, for small objects.
    detector_tiles: 1
    # Score at which half of the detector's boxes are right. -1 means 0.96 for scores that
    # saturate, as DETR's do, and 0.5 otherwise.
    detector_midpoint: -1.0
    # Size that images are resized to for the tracker. -1 means the checkpoint's.
    tracker_megapixels: -1.0
    # Class names to track, separated by commas. Empty means all.
    classes: ""
    # Confidence that a new object needs.
    entry_threshold: 0.8
    # Visibility below which a track is hidden.
    exit_threshold: 0.5
    # Hidden frames in a row that free a track's slot.
    exit_frames: 15
    # Probability that a box needs to take a remembered identity.
    identity_threshold: 0.6
    # Cosine likeness in appearance that a box needs to take a lost identity.
    likeness_threshold: 0.65
    # Slots in the query memory, and proposals per frame.
    max_tracks: 48
    # Sightings kept of each identity: half recent, half strided.
    memory_size: 30
    # Thirtieths of a second between the strided sightings.
    memory_stride: 12
    # Source of 3D positions. auto takes depth if there is any, or else a cloud.
    geometry: "auto"
    # Hub name or folder of the metric depth model for geometry=monocular.
    depth_model: "depth-anything/Depth-Anything-V2-Metric-Indoor-Small-hf"
    # Vertical field of view, in degrees, of the camera that the depth model learnt from.
    # -1 means that of a published Depth Anything, and no correction for other models.
    depth_model_fov: -1.0
    # Metres in one unit of a depth image. -1 means 0.001 for integers, and 1 for floats.
    depth_scale: -1.0
    # Frame of the output.
    world_frame: "odom"
    # Continuous frame that holds the state.
    odom_frame: "odom"
    # The ground plane's z in odom_frame, in metres.
    ground_height: 0.0
    # Farthest position reported, in metres.
    max_range: 80.0
    # Seconds added to an image's stamp to find its pose.
    camera_time_offset: 0.0
    # Axes of the frame that images are stamped with: z forward, or x forward and z up.
    # auto takes what TF shows.
    camera_axes: "auto"
    # Seconds without an image after which the node withdraws its tracks.
    camera_timeout: 2.0
    # Which tracks get a TF frame.
    tf_frames: "confirmed"
    # Put before track_<id>, to keep two trackers' frames apart.
    tf_prefix: ""
    # Whether the node configures and activates itself.
    autostart: true
    # What runs the networks. auto takes the fastest that works.
    runtime: "auto"
    # Where they run. auto prefers a GPU.
    device: "auto"
    # Of the image networks; coordinates stay in fp32. auto takes the device's fastest.
    precision: "auto"
