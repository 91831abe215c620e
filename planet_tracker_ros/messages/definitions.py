"""The fields of the upstream messages that we use and that have no wheels."""

HEADER = "std_msgs/Header header"
RESULTS = "ObjectHypothesisWithPose[] results"

DEFINITIONS = {
    "tf2_msgs": {"TFMessage": ["geometry_msgs/TransformStamped[] transforms"]},
    "ffmpeg_image_transport_msgs": {
        "FFMPEGPacket": [
            *(HEADER, "int32 width", "int32 height", "string encoding"),
            *("uint64 pts", "uint8 flags", "bool is_bigendian", "uint8[] data"),
        ]
    },
    "foxglove_msgs": {
        "CompressedVideo": [
            *("builtin_interfaces/Time timestamp", "string frame_id"),
            *("uint8[] data", "string format"),
        ]
    },
    "vision_msgs": {
        "Point2D": ["float64 x", "float64 y"],
        "Pose2D": ["Point2D position", "float64 theta"],
        "BoundingBox2D": ["Pose2D center", "float64 size_x", "float64 size_y"],
        "BoundingBox3D": ["geometry_msgs/Pose center", "geometry_msgs/Vector3 size"],
        "ObjectHypothesis": ["string class_id", "float64 score"],
        "ObjectHypothesisWithPose": [
            "ObjectHypothesis hypothesis",
            "geometry_msgs/PoseWithCovariance pose",
        ],
        "Detection2D": [HEADER, RESULTS, "BoundingBox2D bbox", "string id"],
        "Detection3D": [HEADER, RESULTS, "BoundingBox3D bbox", "string id"],
        "Detection2DArray": [HEADER, "Detection2D[] detections"],
        "Detection3DArray": [HEADER, "Detection3D[] detections"],
        "VisionClass": ["uint16 class_id", "string class_name"],
        "LabelInfo": [HEADER, "VisionClass[] class_map", "float32 threshold"],
    },
}
